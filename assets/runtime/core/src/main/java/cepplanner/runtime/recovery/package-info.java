/** Lets the sessions of a rules task outlive it, by checkpoints and by replay. */
package cepplanner.runtime.recovery;

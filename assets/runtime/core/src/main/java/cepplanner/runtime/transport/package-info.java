/** The messages between tasks: how they are put in batches, sent, and merged in order. */
package cepplanner.runtime.transport;

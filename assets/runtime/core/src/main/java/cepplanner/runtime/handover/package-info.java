/** Switches a running job to another plan without losing or repeating a detection. */
package cepplanner.runtime.handover;

/** Drives one Drools session: its clock, events, globals and hooks, and the detections it makes. */
package cepplanner.runtime.session;

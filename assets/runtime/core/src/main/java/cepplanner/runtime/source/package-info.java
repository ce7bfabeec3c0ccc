/** Reads files and topics, checks their records, and puts the events in the order of the run. */
package cepplanner.runtime.source;

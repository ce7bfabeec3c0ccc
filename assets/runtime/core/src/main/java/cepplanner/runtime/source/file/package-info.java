/** Finds files of events, and reads them as JSON lines, as CSV or through a decoder. */
package cepplanner.runtime.source.file;

/** From bytes and text to values: encodings, lines, numbers, dates and times. */
package cepplanner.runtime.formats;

/** The failures that end a run, and those that only reject a record. */
package cepplanner.runtime.errors;

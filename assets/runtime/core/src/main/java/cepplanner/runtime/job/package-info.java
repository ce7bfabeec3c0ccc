/** The description of one run, which an engine hands to each of its tasks, and its result. */
package cepplanner.runtime.job;

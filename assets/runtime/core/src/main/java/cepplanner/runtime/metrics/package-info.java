/** What each task measures of its own work, and reports to the sink task. */
package cepplanner.runtime.metrics;

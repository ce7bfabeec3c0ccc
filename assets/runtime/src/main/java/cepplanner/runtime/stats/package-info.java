/** What each reader and bolt measures of its own work, and reports to the sink. */
package cepplanner.runtime.stats;

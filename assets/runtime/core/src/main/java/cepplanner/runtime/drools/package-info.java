/**
 * Compiles rules, and saves and restores sessions. No other package uses Drools' internals: check
 * all of this one when Drools' version changes.
 */
package cepplanner.runtime.drools;

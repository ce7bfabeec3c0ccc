/** Compiles rules, and saves and restores sessions. No other package uses Drools' internals. */
package cepplanner.runtime.drools;

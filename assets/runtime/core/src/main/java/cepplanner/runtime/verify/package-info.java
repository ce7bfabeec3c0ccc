/** Runs all rules in one engine, and compares those results with the results of a plan. */
package cepplanner.runtime.verify;

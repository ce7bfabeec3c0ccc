/** The choices of one run, whether they come from flags or from a settings file. */
package cepplanner.runtime.config;

/** The commands of {@code ./run}, and what an engine adds to them. */
package cepplanner.runtime.cli;

/** The steps that a bundle's Maven build runs after it has compiled the Java. */
package cepplanner.runtime.maven;

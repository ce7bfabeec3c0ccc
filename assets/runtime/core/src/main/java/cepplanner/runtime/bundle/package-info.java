/** Loads a bundle's manifest, its rule bases and the user's classes. */
package cepplanner.runtime.bundle;

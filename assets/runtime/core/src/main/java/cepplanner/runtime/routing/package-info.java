/** Decides which sessions must get an event, by filters and shards. */
package cepplanner.runtime.routing;

/** The adapter for Storm: a spout and two bolts that carry the core's messages as tuples. */
package cepplanner.runtime.storm;

/** The parts of a run on topics that see only bytes, offsets and the wall clock. */
package cepplanner.runtime.live;

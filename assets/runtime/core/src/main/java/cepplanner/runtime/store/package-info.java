/**
 * The state store, which all tasks of a run share. It holds the checkpoints, and it is the way back
 * from rules tasks to readers and from the sink to rules tasks: on an engine's streams that would
 * be a cycle. {@link cepplanner.runtime.store.StateKey} lists what is in it.
 */
package cepplanner.runtime.store;

/** The adapter for Flink: operators that carry the core's batches, and the cluster's commands. */
package cepplanner.runtime.flink;

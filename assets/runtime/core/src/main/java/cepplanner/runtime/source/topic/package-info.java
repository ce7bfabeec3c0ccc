/** Reads the partitions of topics, and moves the watermarks of those that are quiet. */
package cepplanner.runtime.source.topic;

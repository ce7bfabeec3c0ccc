/** What an engine runs: reader tasks, a rules task for each core, and one sink task. */
package cepplanner.runtime.task;

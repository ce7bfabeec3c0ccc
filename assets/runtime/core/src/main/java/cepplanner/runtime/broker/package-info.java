/** What a run on topics needs of a message broker. The package {@code kafka} provides it. */
package cepplanner.runtime.broker;

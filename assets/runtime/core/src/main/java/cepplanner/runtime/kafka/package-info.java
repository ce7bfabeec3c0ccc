/** The adapter for Kafka. No other package names it. */
package cepplanner.runtime.kafka;

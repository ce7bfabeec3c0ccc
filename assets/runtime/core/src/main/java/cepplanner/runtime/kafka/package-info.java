/** The adapter for Kafka. Only Flink's connector uses its client too. */
package cepplanner.runtime.kafka;

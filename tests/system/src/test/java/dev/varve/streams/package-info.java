/** Kafka as a source, with a real broker, and watches of topics and folders. */
package dev.varve.streams;

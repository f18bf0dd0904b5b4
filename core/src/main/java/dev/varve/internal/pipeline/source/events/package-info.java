/**
 * Change events from Debezium and DMS, whether they come from Kafka or from files. One decoder
 * serves them all.
 */
@NullMarked
package dev.varve.internal.pipeline.source.events;

import org.jspecify.annotations.NullMarked;

/** Protobuf's schemas and data, read as Kafka Connect's. */
@NullMarked
package dev.varve.kafka.protobuf;

import org.jspecify.annotations.NullMarked;

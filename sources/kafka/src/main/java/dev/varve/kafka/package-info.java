/** Kafka as a source. Offsets live in the lake's ledger, which makes delivery exactly once. */
@NullMarked
package dev.varve.kafka;

import org.jspecify.annotations.NullMarked;

/**
 * Change events, whether they come from files, Kafka or a database. Each package below this one
 * uses only those before it: {@code json}, {@code values}, {@code message}, {@code position},
 * {@code rows}, {@code dialects} and {@code spool}.
 */
@NullMarked
package dev.varve.internal.pipeline.source.events;

import org.jspecify.annotations.NullMarked;

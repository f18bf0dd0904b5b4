/** Files of events: JSON lines and Avro container files. */
@NullMarked
package dev.varve.internal.pipeline.source.files.messages;

import org.jspecify.annotations.NullMarked;

package dev.varve.internal.pipeline.source.events.rows;

import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One change to a source row, as decoded from a message.
 *
 * @param op one of {@link Operations}
 * @param row values as {@link Values} describes them; for a partial update, only the new ones
 * @param schema of the row, if the message has one
 * @param keyNames the fields of the message's key
 * @param oldKey values from before the change, among which may be another key
 * @param patch null unless this is a partial update; empty for a {@linkplain #compressed
 *     compressed} one
 * @param document whether the row is a document, whose fields need not agree with other rows'
 */
public record Event(
    String op,
    SourcePosition position,
    Map<String, @Nullable Object> row,
    @Nullable ConnectSchema schema,
    List<String> keyNames,
    Map<String, @Nullable Object> oldKey,
    @Nullable List<Patch.Step> patch,
    boolean document) {

  /** One that changes no row. */
  public static Event namingKey(List<String> keyNames) {
    return new Event("", SourcePosition.UNKNOWN, Map.of(), null, keyNames, Map.of(), null, false);
  }

  /** This update, with each column that its row does not name keeping its value. */
  public Event compressed() {
    return new Event(op, position, row, schema, keyNames, oldKey, List.of(), false);
  }

  public boolean isCompressed() {
    return patch != null && !document;
  }

  public boolean patchesDocument() {
    return patch != null && document;
  }

  public Event with(SourcePosition other) {
    return new Event(op, other, row, schema, keyNames, oldKey, patch, document);
  }

  public Event with(Map<String, @Nullable Object> other) {
    return new Event(op, position, other, schema, keyNames, oldKey, patch, document);
  }

  public boolean removes() {
    return op.equals(Operations.DELETE) || op.equals(Operations.TOMBSTONE);
  }
}

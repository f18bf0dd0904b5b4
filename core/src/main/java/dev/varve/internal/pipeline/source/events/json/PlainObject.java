package dev.varve.internal.pipeline.source.events.json;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An object that {@link PlainJson} has parsed. It knows its own bytes. */
@SuppressWarnings({"serial", "unchecked"}) // Both come with ObjectNode.
public final class PlainObject extends FixedObject {
  private final byte[] bytes;
  private final int from;
  private final int to;
  private final int[] bounds;

  private transient @Nullable Object meaning;

  /**
   * @param bounds where each member's value begins and ends
   * @param containers the members that are objects or arrays; the others are made when asked for
   */
  static PlainObject of(
      byte[] bytes,
      int from,
      int to,
      MemberNames names,
      int[] bounds,
      @Nullable JsonNode @Nullable [] containers) {
    return new PlainObject(
        bytes,
        from,
        to,
        bounds,
        new MemberMap<>(names) {
          @Override
          public JsonNode valueAt(int position) {
            JsonNode container = containers == null ? null : containers[position];
            return container != null
                ? container
                : PlainScalars.node(bytes, bounds[2 * position], bounds[2 * position + 1]);
          }
        });
  }

  private PlainObject(byte[] bytes, int from, int to, int[] bounds, MemberMap<JsonNode> members) {
    super(members);
    this.bytes = bytes;
    this.from = from;
    this.to = to;
    this.bounds = bounds;
  }

  /** All those that it was parsed from. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where a member's scalar begins. For an object or array, that is also its end. */
  public int startOf(int position) {
    return bounds[2 * position];
  }

  public int endOf(int position) {
    return bounds[2 * position + 1];
  }

  ByteBuffer json() {
    return ByteBuffer.wrap(bytes, from, to - from);
  }

  int length() {
    return to - from;
  }

  /** Whether its bytes come again at a place in some text. */
  boolean recursAt(byte[] text, int at) {
    return at + length() < text.length && Arrays.equals(bytes, from, to, text, at, at + length());
  }

  /**
   * Has a copy read once, and keeps the result: looking a schema up takes longer than a message.
   */
  public <T> T readOnce(Class<T> type, Function<JsonNode, T> reader) {
    if (meaning == null) {
      meaning = reader.apply(deepCopy());
    }
    return type.cast(meaning);
  }
}

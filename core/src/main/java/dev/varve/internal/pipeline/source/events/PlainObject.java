package dev.varve.internal.pipeline.source.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An object that {@link PlainJson} has parsed. It cannot change, and it knows its own bytes. */
@SuppressWarnings({"serial", "unchecked"}) // Both come with ObjectNode.
final class PlainObject extends ObjectNode {
  private final byte[] bytes;
  private final int from;
  private final int to;
  private final int[] bounds;
  private final MemberMap<JsonNode> members;
  private transient @Nullable ConnectSchema asSchema;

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
          JsonNode valueAt(int position) {
            JsonNode container = containers == null ? null : containers[position];
            return container != null
                ? container
                : PlainScalars.node(bytes, bounds[2 * position], bounds[2 * position + 1]);
          }
        });
  }

  private PlainObject(byte[] bytes, int from, int to, int[] bounds, MemberMap<JsonNode> members) {
    super(MessagePart.EXACT.getNodeFactory(), members);
    this.bytes = bytes;
    this.from = from;
    this.to = to;
    this.bounds = bounds;
    this.members = members;
  }

  @Override
  public boolean has(String name) {
    return members.containsKey(name);
  }

  MemberMap<JsonNode> members() {
    return members;
  }

  /** All those that it was parsed from. */
  byte[] bytes() {
    return bytes;
  }

  /** Where a member's scalar begins. For an object or array, that is also its end. */
  int startOf(int position) {
    return bounds[2 * position];
  }

  int endOf(int position) {
    return bounds[2 * position + 1];
  }

  ByteBuffer json() {
    return ByteBuffer.wrap(bytes, from, to - from);
  }

  int length() {
    return to - from;
  }

  /** Whether its bytes come again at a later place among those that it was parsed from. */
  boolean recursAt(int at) {
    return at + length() < bytes.length && Arrays.equals(bytes, from, to, bytes, at, at + length());
  }

  /** Looking a schema up takes longer than reading a message, so it is done once. */
  ConnectSchema asSchema() {
    if (asSchema == null) {
      asSchema = ConnectSchema.of(deepCopy());
    }
    return asSchema;
  }
}

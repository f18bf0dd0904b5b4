package dev.varve.internal.pipeline.source.events.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** An object that cannot change, and that shares its members' names with others of its shape. */
@SuppressWarnings({"serial", "unchecked"}) // Both come with ObjectNode.
public class FixedObject extends ObjectNode {
  private final MemberMap<JsonNode> members;

  FixedObject(MemberMap<JsonNode> members) {
    super(ExactJson.MAPPER.getNodeFactory(), members);
    this.members = members;
  }

  /** Takes the array over. */
  public static FixedObject of(MemberNames names, JsonNode[] values) {
    return new FixedObject(
        new MemberMap<>(names) {
          @Override
          public JsonNode valueAt(int position) {
            return values[position];
          }
        });
  }

  @Override
  public final boolean has(String name) {
    return members.containsKey(name);
  }

  public final MemberMap<JsonNode> members() {
    return members;
  }
}

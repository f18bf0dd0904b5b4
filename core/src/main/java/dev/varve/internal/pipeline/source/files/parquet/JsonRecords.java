package dev.varve.internal.pipeline.source.files.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.io.api.RecordMaterializer;

/** Builds each record of a Parquet file as a JSON tree, as the same record in Avro would be. */
final class JsonRecords extends RecordMaterializer<JsonNode> {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();

  /** What each value counts for towards a message's size, besides its bytes. */
  private static final int VALUE_BYTES = 16;

  private final boolean described;
  private final Group root;
  private JsonNode record = NODES.nullNode();
  private long bytes;
  private long recordBytes;

  /** See {@link ScalarForm#of}. */
  JsonRecords(SchemaNode schema, boolean described) {
    this.described = described;
    this.root =
        new Group(
            schema,
            whole -> {
              record = whole;
              recordBytes = bytes;
              bytes = 0;
            });
  }

  /** The schema that Kafka Connect would state for a node's values. */
  static ObjectNode connectSchema(SchemaNode node) {
    ObjectNode schema = NODES.objectNode();
    return switch (node.kind()) {
      case SCALAR -> ScalarForm.of(node, false).schema();
      case UNION -> schema.put("type", "any");
      case LIST ->
          schema
              .put("type", "array")
              .set(
                  "items",
                  node.hasBareItems()
                      ? connectSchema(node.entry())
                      : memberSchema(node.entry().members().get(0)));
      case MAP ->
          schema.put("type", "map").set("values", memberSchema(node.entry().members().get(1)));
      case STRUCT -> {
        ArrayNode fields = schema.put("type", "struct").putArray("fields");
        node.members()
            .forEach(member -> fields.add(memberSchema(member).put("field", member.name())));
        yield schema;
      }
    };
  }

  private static ObjectNode memberSchema(SchemaNode member) {
    return member.isRepeated()
        ? NODES.objectNode().put("type", "array").set("items", connectSchema(member))
        : connectSchema(member);
  }

  @Override
  public JsonNode getCurrentRecord() {
    return record;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }

  /** About how large the current record is. */
  long recordBytes() {
    return recordBytes;
  }

  private void count(long more) {
    bytes += more;
    MessageLimits.requireBytes(bytes);
  }

  private final class Group extends GroupConverter {
    private final SchemaNode node;
    private final SchemaNode.Kind kind;
    private final Consumer<JsonNode> parent;
    private final List<Converter> members = new ArrayList<>();
    private ObjectNode values = NODES.objectNode();

    Group(SchemaNode node, Consumer<JsonNode> parent) {
      this.node = node;
      this.kind = node.kind();
      this.parent = parent;
      for (SchemaNode member : node.members()) {
        String name = member.name();
        Consumer<JsonNode> receiver =
            member.isRepeated()
                ? value -> ((ArrayNode) values.path(name)).add(value)
                : value -> values.set(name, value);
        members.add(
            member.members().isEmpty()
                ? new Leaf(ScalarForm.of(member, described), receiver)
                : new Group(member, receiver));
      }
    }

    @Override
    public Converter getConverter(int member) {
      return members.get(member);
    }

    @Override
    public void start() {
      count((long) VALUE_BYTES * members.size());
      values = NODES.objectNode();
      for (SchemaNode member : node.members()) {
        values.set(member.name(), member.isRepeated() ? NODES.arrayNode() : NODES.nullNode());
      }
    }

    @Override
    public void end() {
      parent.accept(
          switch (kind) {
            case SCALAR, STRUCT -> values;
            case UNION ->
                values
                    .valueStream()
                    .filter(each -> !each.isNull())
                    .findFirst()
                    .orElse(NODES.nullNode());
            case LIST -> node.hasBareItems() ? entries() : items();
            case MAP -> map();
          });
    }

    private JsonNode entries() {
      return values.path(node.entry().name());
    }

    private JsonNode items() {
      ArrayNode items = NODES.arrayNode();
      entries().forEach(entry -> items.add(entry.elements().next()));
      return items;
    }

    private JsonNode map() {
      ObjectNode map = NODES.objectNode();
      for (JsonNode entry : entries()) {
        Iterator<JsonNode> pair = entry.elements();
        JsonNode key = pair.next();
        map.set(key.isValueNode() ? key.asText() : key.toString(), pair.next());
      }
      return map;
    }
  }

  private final class Leaf extends PrimitiveConverter {
    private final ScalarForm form;
    private final Consumer<JsonNode> parent;

    Leaf(ScalarForm form, Consumer<JsonNode> parent) {
      this.form = form;
      this.parent = parent;
    }

    @Override
    public void addBinary(Binary value) {
      count(value.length());
      add(form.ofBytes().apply(value));
    }

    @Override
    public void addBoolean(boolean value) {
      add(NODES.booleanNode(value));
    }

    @Override
    public void addDouble(double value) {
      add(NODES.numberNode(value));
    }

    @Override
    public void addFloat(float value) {
      add(NODES.numberNode(value));
    }

    @Override
    public void addInt(int value) {
      addLong(value);
    }

    @Override
    public void addLong(long value) {
      add(form.ofInteger().apply(value));
    }

    private void add(JsonNode value) {
      count(Long.BYTES);
      parent.accept(value);
    }
  }
}

package dev.varve.internal.pipeline.source.files.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Type;

/**
 * A record like those of a Parquet file, made from its footer alone, by which a dialect can know
 * its own. Each text is the least that the statistics have for it, since dialects go by some words.
 */
final class SampleRecord {
  private final Map<List<String>, String> texts = new HashMap<>();

  private SampleRecord() {}

  static JsonNode of(SchemaNode schema, FileMetaData footer) {
    SampleRecord sample = new SampleRecord();
    footer.getRow_groups().stream()
        .limit(1)
        .flatMap(group -> group.getColumns().stream())
        .filter(ColumnChunk::isSetMeta_data)
        .map(ColumnChunk::getMeta_data)
        .forEach(sample::learn);
    return sample.value(schema, List.of());
  }

  private void learn(ColumnMetaData column) {
    if (column.isSetStatistics() && column.getStatistics().isSetMin_value()) {
      texts.put(
          column.getPath_in_schema(), new String(column.getStatistics().getMin_value(), UTF_8));
    }
  }

  private JsonNode value(SchemaNode node, List<String> path) {
    ObjectNode object = Json.object();
    return switch (node.kind()) {
      case SCALAR ->
          switch (requireNonNullElse(node.element().getType(), Type.BYTE_ARRAY)) {
            case BOOLEAN -> object.booleanNode(false);
            case BYTE_ARRAY -> object.textNode(texts.getOrDefault(path, ""));
            default -> object.numberNode(0);
          };
      case UNION -> object.textNode("");
      case LIST -> object.arrayNode();
      case MAP -> object;
      case STRUCT -> {
        for (SchemaNode member : node.members()) {
          List<String> below = Stream.concat(path.stream(), Stream.of(member.name())).toList();
          object.set(member.name(), value(member, below));
        }
        yield object;
      }
    };
  }
}

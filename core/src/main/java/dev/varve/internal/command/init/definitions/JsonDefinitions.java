package dev.varve.internal.command.init.definitions;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.util.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** DMS's external table definitions, and what {@code aws glue get-tables} prints. */
final class JsonDefinitions {
  /** People write DMS's definitions by hand. */
  private static final ObjectMapper LENIENT =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .build();

  private final String origin;
  private final List<Definition> found = new ArrayList<>();

  private JsonDefinitions(String origin) {
    this.origin = origin;
  }

  static List<Definition> read(String text, String origin) {
    JsonDefinitions reader = new JsonDefinitions(origin);
    reader.parse(text);
    return reader.found;
  }

  private void parse(String text) {
    try (MappingIterator<JsonNode> documents = LENIENT.readerFor(JsonNode.class).readValues(text)) {
      while (documents.hasNextValue()) {
        search(documents.nextValue());
      }
    } catch (JsonProcessingException e) {
      throw VarveException.wrongSettings(
          "%s, line %d: %s. Correct the JSON there.",
          origin,
          e.getLocation() == null ? 1 : e.getLocation().getLineNr(),
          e.getOriginalMessage().lines().findFirst().orElse(""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tables may lie at any depth: the commands that print them each wrap them otherwise. */
  private void search(JsonNode node) {
    if (!get(node, "TableColumns").isMissingNode()) {
      found.add(dms(node));
    } else if (!get(node, "StorageDescriptor").isMissingNode()) {
      GlueDefinitions.define(glue(node), origin).ifPresent(found::add);
    } else if (get(node, "ExternalTableDefinition").isTextual()) {
      parse(get(node, "ExternalTableDefinition").asText());
    } else {
      node.forEach(this::search);
    }
  }

  private Definition dms(JsonNode table) {
    String name = required(table, "TableName", "A table");
    List<Field> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    for (JsonNode column : get(table, "TableColumns")) {
      String columnName = required(column, "ColumnName", "A column of " + name);
      columns.add(
          new Field(
              columnName,
              SourceTypes.ofDms(
                  text(column, "ColumnType"),
                  get(column, "ColumnPrecision").asInt(),
                  get(column, "ColumnScale").asInt())));
      if (isKey(column, name)) {
        key.add(columnName);
      }
    }
    return new Definition(
        text(table, "TableOwner"),
        name,
        columns,
        key,
        List.of(),
        List.of(),
        origin,
        Definition.Kind.SOURCE);
  }

  /** A word that is misread here would leave a part out of a key. */
  private boolean isKey(JsonNode column, String table) {
    String word = text(column, "ColumnIsPk");
    if (!word.matches("(?i)true|false|")) {
      throw VarveException.wrongSettings(
          "%s: ColumnIsPk is '%s' in the table %s. Write true or false.", origin, word, table);
    }
    return Boolean.parseBoolean(word);
  }

  private GlueDefinitions.Table glue(JsonNode table) {
    String name = required(table, "Name", "A table");
    List<Map.Entry<String, String>> columns = new ArrayList<>();
    for (JsonNode column : get(get(table, "StorageDescriptor"), "Columns")) {
      columns.add(Map.entry(required(column, "Name", "A column of " + name), text(column, "Type")));
    }
    Map<String, String> parameters = new HashMap<>();
    get(table, "Parameters").forEachEntry((key, value) -> parameters.put(key, value.asText()));
    return new GlueDefinitions.Table(text(table, "DatabaseName"), name, columns, parameters);
  }

  private String required(JsonNode node, String field, String owner) {
    if (text(node, field).isEmpty()) {
      throw VarveException.wrongSettings("%s: %s has no %s. Add it.", origin, owner, field);
    }
    return text(node, field);
  }

  private static String text(JsonNode node, String field) {
    return get(node, field).asText("").strip();
  }

  private static JsonNode get(JsonNode node, String field) {
    return node.propertyStream()
        .filter(property -> Names.same(property.getKey().strip(), field))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(MissingNode.getInstance());
  }
}

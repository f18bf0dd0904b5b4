package dev.varve.internal.config;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.Storage;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** How one of the three tables is laid out. */
public record OutputSettings(
    Map<String, String> names,
    List<PartitionField> partitioning,
    Map<String, String> properties,
    Storage storage)
    implements Serializable {
  static final List<String> SETTINGS =
      List.of("names", "partition_by", "properties", "write_mode", "file_size", "rewrite_below");

  /** An output's own settings go over the table's. */
  static OutputSettings of(SettingsNode table, SettingsNode own) {
    Map<String, String> names = new TreeMap<>();
    Map<String, String> properties = new TreeMap<>();
    for (SettingsNode layer : List.of(table, own)) {
      layer
          .get("names")
          .allow(Stream.of(AddedColumn.values()).map(AddedColumn::standardName).toList());
      names.putAll(layer.get("names").textMap());
      properties.putAll(layer.get("properties").textMap());
    }
    SettingsNode partitionBy = (own.get("partition_by").isSet() ? own : table).get("partition_by");
    return new OutputSettings(
        names,
        partitioning(partitionBy),
        properties,
        StorageSettings.of(own, StorageSettings.of(table, Storage.DEFAULT)));
  }

  public String name(AddedColumn column) {
    return names.getOrDefault(column.standardName(), column.standardName());
  }

  public Field field(AddedColumn column) {
    return new Field(name(column), column.type());
  }

  /** YAML cuts {@code [bucket(16, id)]} at the comma, so the list is joined and cut again. */
  private static List<PartitionField> partitioning(SettingsNode node) {
    return Quantities.splitOutsideBrackets(String.join(",", node.list())).stream()
        .map(
            text ->
                PartitionField.parse(text)
                    .orElseThrow(
                        () ->
                            node.wrong(
                                "cannot hold '"
                                    + text
                                    + "'. Write a column, year(c), month(c), day(c), hour(c),"
                                    + " bucket(16, c) or truncate(4, c)")))
        .toList();
  }
}

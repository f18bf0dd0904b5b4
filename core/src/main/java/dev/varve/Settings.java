package dev.varve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.Causes;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableOverride;
import dev.varve.internal.config.YamlFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a job reads, where it writes, and by which rules: the contents of a {@code varve.yaml}.
 * Immutable. Settings are checked when {@link Varve#open} is given them.
 */
public final class Settings {
  private final ObjectNode tree;
  private final ObjectNode everyTable;
  private final List<TableOverride> overrides;
  private final Location folder;

  private Settings(ObjectNode tree, Location folder) {
    this(tree, Json.object(), List.of(), folder);
  }

  private Settings(
      ObjectNode tree, ObjectNode everyTable, List<TableOverride> overrides, Location folder) {
    this.overrides = overrides;
    this.tree = tree;
    this.everyTable = everyTable;
    this.folder = folder;
  }

  public static Settings empty() {
    return new Settings(Json.object(), Location.of(Path.of("")));
  }

  /** Reads a settings file. Paths in it are relative to it. */
  public static Settings load(Path file) {
    return new Settings(YamlFile.read(file), Location.of(file).parent());
  }

  /**
   * Reads a settings file from a path or from {@code s3://bucket/key}. Paths in it are relative to
   * it.
   */
  public static Settings load(String location) {
    Location file = Location.parse(address("settings file", location));
    if (file.isLocal()) {
      return load(Path.of(location));
    }
    try (Store store = Store.of(file);
        InputStream in = store.read(file)) {
      return new Settings(YamlFile.read(in, location), file.parent());
    } catch (NoSuchFileException e) {
      throw VarveException.wrongSettings("The settings file %s does not exist.", file);
    } catch (IOException e) {
      throw new VarveException(
          ExitStatus.WRONG_SETTINGS,
          Causes.category(e),
          "Cannot read %s: %s.".formatted(file, VarveException.describe(e)),
          null);
    }
  }

  /** Reads change files from this folder. */
  public Settings from(Path source) {
    return with("source", Map.of("path", source.toAbsolutePath().toString()));
  }

  /**
   * Reads change files from {@code s3://bucket/prefix}, or from a folder. A relative one lies in
   * the working folder. It replaces the whole source, so set {@code source.queue} afterwards.
   */
  public Settings from(String source) {
    return with("source", Map.of("path", address("source", source)));
  }

  /** Writes tables to this folder. */
  public Settings lake(Path lake) {
    return with("lake.path", lake.toAbsolutePath().toString());
  }

  /**
   * Writes tables to {@code s3://bucket/prefix}, or to a folder as {@link #from(String)} reads it.
   */
  public Settings lake(String lake) {
    return with("lake.path", address("lake", lake));
  }

  /** Sets a setting by its dotted name, such as {@code lake.format}, to a text, list or map. */
  public Settings with(String name, Object value) {
    return new Settings(put(tree, name, value), everyTable, overrides, folder);
  }

  /** Sets a table setting, such as {@code key}, for every table, over what the file says. */
  public Settings withTableSetting(String name, Object value) {
    return new Settings(tree, put(everyTable, name, value), overrides, folder);
  }

  /**
   * Sets one setting of one table, over what the file and {@link #withTableSetting} say. The
   * table's other settings stay.
   *
   * @param table a name such as {@code shop.orders}; never a pattern, whatever characters it has
   * @param name such as {@code key}, or a dotted one such as {@code history.ignore}
   * @param value a text, list or map; a map merges with the group, but replaces {@code columns}
   */
  public Settings withTable(String table, String name, Object value) {
    if (table.isBlank()) {
      throw VarveException.wrongSettings(
          "The table for the setting '%s' has no name. Write one such as shop.orders.", name);
    }
    Object plain = value instanceof Path path ? path.toAbsolutePath().toString() : value;
    TableOverride added = new TableOverride(table, name, asText(Json.tree(plain)));
    return new Settings(
        tree, everyTable, Stream.concat(overrides.stream(), Stream.of(added)).toList(), folder);
  }

  Config check() {
    return Config.of(tree, everyTable, folder).with(overrides);
  }

  private static String address(String what, String text) {
    if (text.isBlank()) {
      throw notAnAddress(what, text);
    }
    try {
      return Location.parse(text).text();
    } catch (IllegalArgumentException e) {
      throw notAnAddress(what, text);
    }
  }

  private static VarveException notAnAddress(String what, String text) {
    return VarveException.wrongSettings(
        "The %s cannot be '%s'. Write the path of a folder, or s3://bucket/prefix.", what, text);
  }

  private static ObjectNode put(ObjectNode root, String dottedName, Object value) {
    ObjectNode copy = root.deepCopy();
    ObjectNode parent = copy;
    String[] steps = dottedName.split("\\.", -1);
    for (int i = 0; i < steps.length - 1; i++) {
      parent =
          parent.get(steps[i]) instanceof ObjectNode child ? child : parent.putObject(steps[i]);
    }
    parent.set(steps[steps.length - 1], asText(Json.tree(value)));
    return copy;
  }

  /** A flag's or a program's "null" is a word. Only an empty one leaves a setting unset. */
  private static JsonNode asText(JsonNode value) {
    if (value instanceof ObjectNode group) {
      group.properties().forEach(member -> member.setValue(asText(member.getValue())));
    }
    return value.isTextual() && !value.asText().isEmpty()
        ? TextNode.valueOf(SettingsNode.quoted(value.asText()))
        : value;
  }
}

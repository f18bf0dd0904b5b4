package dev.varve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.YamlFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * What a job reads, where it writes, and by which rules: the contents of a {@code varve.yaml}.
 * Immutable. Settings are checked when {@link Varve#open} is given them.
 */
public final class Settings {
  private final ObjectNode tree;
  private final ObjectNode everyTable;
  private final Location folder;

  private Settings(ObjectNode tree, ObjectNode everyTable, Location folder) {
    this.tree = tree;
    this.everyTable = everyTable;
    this.folder = folder;
  }

  public static Settings empty() {
    return new Settings(Json.object(), Json.object(), Location.of(Path.of("")));
  }

  /** Reads a settings file. Paths in it are relative to it. */
  public static Settings load(Path file) {
    return new Settings(YamlFile.read(file), Json.object(), Location.of(file).parent());
  }

  /**
   * Reads a settings file from a path or from {@code s3://bucket/key}. Paths in it are relative to
   * it.
   */
  public static Settings load(String location) {
    Location file = Location.parse(location);
    if (file.isLocal()) {
      return load(Path.of(location));
    }
    try (Store store = Store.of(file);
        InputStream in = store.read(file)) {
      return new Settings(YamlFile.read(in, location), Json.object(), file.parent());
    } catch (NoSuchFileException e) {
      throw VarveException.wrongSettings("The settings file %s does not exist.", file);
    } catch (IOException e) {
      throw VarveException.wrongSettings("Cannot read %s: %s.", file, VarveException.describe(e));
    }
  }

  /** Reads change files from this folder. */
  public Settings from(Path source) {
    ObjectNode copy = tree.deepCopy();
    copy.putObject("source").put("path", source.toAbsolutePath().toString());
    return new Settings(copy, everyTable, folder);
  }

  /** Writes tables to this folder. */
  public Settings lake(Path lake) {
    return with("lake.path", lake.toAbsolutePath().toString());
  }

  /** Sets a setting by its dotted name, such as {@code lake.format}, to a text, list or map. */
  public Settings with(String name, Object value) {
    return new Settings(put(tree, name, value), everyTable, folder);
  }

  /** Sets a table setting, such as {@code key}, for every table, over what the file says. */
  public Settings withTableSetting(String name, Object value) {
    return new Settings(tree, put(everyTable, name, value), folder);
  }

  Config check() {
    return Config.of(tree, everyTable, folder);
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

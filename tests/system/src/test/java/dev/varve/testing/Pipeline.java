package dev.varve.testing;

import static java.util.stream.Collectors.joining;

import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A scratch folder with a source in {@code raw}, a lake in {@code lake} and a settings file. */
public final class Pipeline {
  private final Path folder;
  private final Format format;
  private final Map<String, String> catalogProperties = new TreeMap<>();
  private String source = "{path: raw}";
  private String hashKey = "";
  private String settings = "";
  private String engine = "engine: " + System.getProperty("varve.engine", "embedded");

  private Pipeline(Path folder, Format format) {
    this.format = format;
    this.folder = folder.toAbsolutePath();
  }

  public static Pipeline in(Path folder) {
    return in(folder, Format.ICEBERG);
  }

  public static Pipeline in(Path folder, Format format) {
    Pipeline pipeline = new Pipeline(folder, format);
    Folders.create(pipeline.sourceFolder());
    return pipeline.saveSettings();
  }

  /** Replaces all top-level settings other than {@code source} and {@code lake}. */
  public Pipeline settings(String yaml) {
    settings = yaml;
    return saveSettings();
  }

  /** Replaces the folder {@code raw} with another source, given as one line of YAML. */
  public Pipeline source(String yaml) {
    source = yaml;
    return saveSettings();
  }

  /** Replaces the engine, which is {@code -Dvarve.engine} or else the embedded one. */
  public Pipeline engine(String name) {
    engine = "engine: " + name;
    return saveSettings();
  }

  /** Runs on the stand-in for Spark, in tasks of a given size such as {@code 20KB}. */
  public Pipeline inTasksOf(String size) {
    engine = "engine: spark\nspark: {task_size: " + size + "}";
    return saveSettings();
  }

  /** Sets {@code lake.hash_key}; empty for none. */
  public Pipeline hashKey(String key) {
    hashKey = key.isEmpty() ? "" : ", hash_key: '" + key + "'";
    return saveSettings();
  }

  /** Adds properties to {@code lake.catalog}. */
  public Pipeline catalog(Map<String, String> properties) {
    catalogProperties.putAll(properties);
    return saveSettings();
  }

  /** Writes or overwrites a source file, such as {@code items/a.csv}. */
  public Pipeline write(String path, String text) {
    Folders.write(sourceFolder().resolve(path), text);
    return this;
  }

  /** Removes a source file or folder. */
  public Pipeline remove(String path) {
    Folders.delete(sourceFolder().resolve(path));
    return this;
  }

  public RunReport run() {
    return run(RunOptions.defaults());
  }

  public RunReport run(RunOptions options) {
    return Varve.open(Settings.load(settingsFile())).run(options);
  }

  public Format format() {
    return format;
  }

  public Tables tables() {
    return format.tables(lakeFolder());
  }

  /** For what only an Iceberg lake has. */
  public Lake lake() {
    return new Lake(lakeFolder());
  }

  public Path sourceFolder() {
    return folder.resolve("raw");
  }

  public Path lakeFolder() {
    return folder.resolve("lake");
  }

  public Path settingsFile() {
    return folder.resolve("varve.yaml");
  }

  private Pipeline saveSettings() {
    String catalog =
        catalogProperties.entrySet().stream()
            .map(property -> "%s: '%s'".formatted(property.getKey(), property.getValue()))
            .collect(joining(", "));
    String lake = catalog.isEmpty() ? "path: lake" : "path: lake, catalog: {" + catalog + "}";
    Folders.write(
        settingsFile(),
        "source: "
            + source
            + "\nlake: {"
            + lake
            + hashKey
            + ", format: "
            + format
            + "}\n"
            + settings
            + "\n"
            + engine);
    return this;
  }
}

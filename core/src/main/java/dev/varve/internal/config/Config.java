package dev.varve.internal.config;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's settings, checked. */
public final class Config {
  /** Names the engine where the settings do not. The jar for spark-submit sets it. */
  public static final String DEFAULT_ENGINE_PROPERTY = "varve.defaultEngine";

  private final SettingsNode root;
  private final SettingsNode everyTable;
  private final List<TableOverride> overrides;
  private final FailureListener failures;
  private final Location folder;
  private final Tuning tuning;
  private final Naming naming;
  private final List<String> excluded;

  /** From a table's name as it is asked about to that under which it has its settings. */
  private UnaryOperator<TableName> route = UnaryOperator.identity();

  private Config(
      SettingsNode root,
      SettingsNode everyTable,
      List<TableOverride> overrides,
      FailureListener failures,
      Location folder) {
    this.root = root;
    this.overrides = overrides;
    this.failures = failures;
    this.everyTable = everyTable;
    this.folder = folder;
    this.naming = naming(root.get("lake"));
    this.excluded = root.get("exclude").names();
    this.tuning =
        Tuning.of(
            root.get("memory"),
            root.get("tuning"),
            isRemote(root.get("lake").get("path")),
            runsOnSpark());
  }

  /** Checks every setting now, also those of tables that have no input yet. */
  public static Config of(ObjectNode tree, ObjectNode everyTable, Location folder) {
    SettingsNode root = new SettingsNode("", tree);
    root.allow(
        "source",
        "lake",
        "defaults",
        "tables",
        "exclude",
        "memory",
        "engine",
        "spark",
        "tuning",
        "interval",
        "metrics",
        "scratch");
    root.get("source").allow("path", "queue", "relist", "kafka", "database");
    if (kinds(root).size() > 1) {
      throw root.get("source").wrong("must name one source: a path, kafka or a database");
    }
    root.get("lake").allow("path", "format", "catalog", "names", "namespace_prefix", "hash_key");
    root.get("scratch").allow("path", "limit");
    Config config =
        new Config(root, new SettingsNode("", everyTable), List.of(), FailureListener.NONE, folder);
    config.interval();
    config.relist();
    config.queue();
    config.spark();
    config.check(config.everyTable);
    config.check(root.get("defaults"));
    root.get("tables").entries().values().forEach(config::check);
    root.get("tables").entries().entrySet().stream()
        .filter(entry -> isPattern(entry.getKey()))
        .forEach(entry -> refuseFrom(entry.getValue()));
    refuseFrom(root.get("defaults"));
    refuseFrom(config.everyTable);
    return config;
  }

  private void check(SettingsNode table) {
    TableSettings.of(table);
    PrivacySettings.check(table, keyedHash().isPresent());
  }

  private static void refuseFrom(SettingsNode several) {
    if (several.get("from").isSet()) {
      throw several
          .get("from")
          .wrong("belongs to one table. Put it under that table's name in 'tables'");
    }
  }

  /** These settings with a program's own for single tables, which are checked now. */
  public Config with(List<TableOverride> chosen) {
    Config config = new Config(root, everyTable, chosen, failures, folder);
    chosen.stream()
        .map(override -> TableName.parse(override.table()))
        .distinct()
        .forEach(
            table -> config.check(new SettingsNode("tables." + table, config.table(table).tree())));
    return config;
  }

  /** These settings, with a source folder unless they name a source. */
  public Config orSource(@Nullable String path) {
    if (path == null || !kinds(root).isEmpty()) {
      return this;
    }
    ObjectNode tree = root.value().deepCopy();
    tree.withObjectProperty("source").put("path", path);
    return new Config(new SettingsNode("", tree), everyTable, overrides, failures, folder);
  }

  public boolean hasSourceFolder() {
    return root.get("source").get("path").isSet();
  }

  public Config with(FailureListener listener) {
    return new Config(root, everyTable, overrides, listener, folder);
  }

  /**
   * These settings for a source that calls tables by their own names, whatever {@code from} says.
   */
  public Config routed(UnaryOperator<TableName> toLake) {
    Config config = new Config(root, everyTable, overrides, failures, folder);
    config.route = toLake;
    return config;
  }

  public FailureListener failures() {
    return failures;
  }

  private enum Engine {
    EMBEDDED,
    SPARK
  }

  public boolean runsOnSpark() {
    return root.get("engine")
        .choice(Engine.class)
        .map(Engine.SPARK::equals)
        .orElseGet(() -> "spark".equals(System.getProperty(DEFAULT_ENGINE_PROPERTY)));
  }

  @CanIgnoreReturnValue
  public SparkSettings spark() {
    return SparkSettings.of(root.get("spark"), folder);
  }

  /** The kind of source, as the name of the one setting under {@code source}. */
  public String sourceKind() {
    return kinds(root).stream().findFirst().orElse("path");
  }

  /** The source's own settings, which it checks itself. */
  public SettingsNode source() {
    return root.get("source").get(sourceKind());
  }

  /** The SQS queue that tells a watch of new files. */
  @CanIgnoreReturnValue
  public Optional<String> queue() {
    SettingsNode queue = root.get("source").get("queue");
    if (queue.isSet() && !isRemote(root.get("source").get("path"))) {
      throw queue.wrong("is only for a source.path in S3");
    }
    if (queue.text().filter(url -> !url.matches("https?://.+")).isPresent()) {
      throw queue.wrong(
          "must be the queue's URL, such as https://sqs.eu-west-2.amazonaws.com/123456789012/raw");
    }
    return queue.text();
  }

  /** How often a watch with a queue lists in full. */
  @CanIgnoreReturnValue
  public Duration relist() {
    return root.get("source").get("relist").duration().orElse(Duration.ofHours(6));
  }

  /** How often a watch commits. */
  @CanIgnoreReturnValue
  public Duration interval() {
    Duration interval = root.get("interval").duration().orElse(Duration.ofSeconds(10));
    if (interval.toMillis() < 100) {
      throw root.get("interval").wrong("must be at least 100ms");
    }
    return interval;
  }

  /** Where a watch serves its metrics. */
  public SettingsNode metrics() {
    return root.get("metrics");
  }

  public Location sourceFolder() {
    return path(root.get("source").get("path"))
        .orElseThrow(
            () ->
                VarveException.wrongSettings(
                    "No source is named. Pass --from FOLDER, or set source.path in varve.yaml."));
  }

  public Location lakeFolder() {
    return path(root.get("lake").get("path"))
        .orElseThrow(
            () ->
                VarveException.wrongSettings(
                    "No lake is named. Pass --lake FOLDER, or set lake.path in varve.yaml."));
  }

  /** The hash under {@code lake.hash_key}. */
  public Optional<KeyedHash> keyedHash() {
    SettingsNode key = root.get("lake").get("hash_key");
    if (key.text().filter(String::isBlank).isPresent()) {
      throw key.wrong(
          "is empty. Give it a long random secret, such as that of 'openssl rand -hex 32'");
    }
    return key.text().map(KeyedHash::new);
  }

  public Optional<String> format() {
    return root.get("lake").get("format").text();
  }

  public Map<String, String> catalogProperties() {
    return root.get("lake").get("catalog").textMap();
  }

  /** Such a catalog places tables itself, and may be alone in having access to them. */
  public boolean hasRestCatalog() {
    return Names.same(catalogProperties().getOrDefault("type", ""), "rest");
  }

  public Naming naming() {
    return naming;
  }

  /** AWS's catalogs take only plain names. */
  private static Naming naming(SettingsNode lake) {
    boolean onAws =
        Stream.of("type", "catalog-impl", "rest.signing-name")
            .flatMap(name -> lake.get("catalog").get(name).verbatim().stream())
            .anyMatch(word -> Names.fold(word).matches("glue|s3tables|.*\\.gluecatalog"));
    String prefix = lake.get("namespace_prefix").text().orElse("");
    if (!prefix.matches("[a-z0-9_]*")) {
      throw lake.get("namespace_prefix")
          .wrong("may hold only lower-case letters, digits and underscores");
    }
    return new Naming(
        lake.get("names").choice(Spelling.class).map(Spelling.PLAIN::equals).orElse(onAws), prefix);
  }

  private enum Spelling {
    PLAIN,
    SOURCE
  }

  /** The folder for work in progress, if the settings name one. */
  public Optional<Path> scratchFolder() {
    SettingsNode setting = root.get("scratch").get("path");
    Optional<Location> named = path(setting);
    if (named.isPresent() && !named.get().isLocal()) {
      throw setting.wrong("must be a folder on this machine");
    }
    return named.map(Location::path);
  }

  public Optional<Long> scratchLimit() {
    return root.get("scratch").get("limit").size();
  }

  public Tuning tuning() {
    return tuning;
  }

  /** Whether a run takes a table, given the names or patterns that it is limited to. */
  public boolean takes(TableName table, List<String> selected) {
    return !excludes(table) && (selected.isEmpty() || matches(route.apply(table), selected));
  }

  public boolean excludes(TableName table) {
    return matches(route.apply(table), excluded);
  }

  /** The tables that have settings by name rather than by pattern, as they are written. */
  public List<String> namedTables() {
    return Stream.concat(
            root.get("tables").entries().keySet().stream(),
            overrides.stream().map(TableOverride::table))
        .filter(name -> !isPattern(name))
        .distinct()
        .toList();
  }

  /** Whether some table has privacy settings. */
  public boolean hasPrivacy() {
    return Stream.concat(
                Stream.of(root.get("defaults"), everyTable),
                root.get("tables").entries().values().stream())
            .anyMatch(table -> !PrivacySettings.of(table).isEmpty())
        || overrides.stream()
            .anyMatch(
                override ->
                    PrivacySettings.SETTINGS.stream().anyMatch(override.setting()::startsWith));
  }

  /** Takes some work, so keep it. */
  public Routes routes() {
    Map<TableName, From> tables = new LinkedHashMap<>();
    Stream.concat(
            root.get("tables").entries().entrySet().stream()
                .filter(entry -> entry.getValue().get("from").isSet())
                .map(Map.Entry::getKey),
            overrides.stream()
                .filter(override -> override.setting().equals("from"))
                .map(TableOverride::table))
        .map(TableName::parse)
        .forEach(table -> tables.put(table, table(table).from()));
    return new Routes(tables);
  }

  /** Tables that say where their files are. */
  public Map<TableName, Location> tableFolders() {
    Map<TableName, Location> folders = new LinkedHashMap<>();
    for (String name : namedTables()) {
      path(root.get("tables").get(name).get("path"))
          .ifPresent(p -> folders.put(TableName.parse(name), p));
    }
    for (TableOverride override : overrides) {
      if (override.setting().equals("path")) {
        folders.keySet().removeIf(table -> override.isFor(table, naming));
        path(new SettingsNode("tables." + override.table() + ".path", override.value()))
            .ifPresent(p -> folders.put(TableName.parse(override.table()), p));
      }
    }
    return folders;
  }

  /**
   * Defaults, then matching patterns in order, then the table's own entry, then flags and
   * overrides.
   */
  public TableSettings table(TableName name) {
    TableName table = route.apply(name);
    ObjectNode merged = Json.object();
    merge(merged, root.get("defaults"));
    root.get("tables").entries().entrySet().stream()
        .filter(entry -> naming.matches(table, entry.getKey()))
        .filter(entry -> isOwn(table, entry.getKey()) || !entry.getValue().get("from").isSet())
        .sorted(comparing(entry -> !isPattern(entry.getKey())))
        .forEach(entry -> merge(merged, entry.getValue()));
    override(merged, table);
    // An upload shows nothing until it is whole, so a load's next part may be long in coming.
    SettingsNode path =
        merged.has("path")
            ? new SettingsNode("path", merged.path("path"))
            : root.get("source").get("path");
    if (!merged.has("settle") && isRemote(path)) {
      merged.put("settle", "15m");
    }
    return TableSettings.of(new SettingsNode("tables." + table, merged));
  }

  /**
   * For commands that need only the lake: without a file's table settings, those that it records.
   */
  public TableSettings tableOver(TableName table, JsonNode recorded) {
    if (root.get("defaults").isSet() || matches(table, root.get("tables").entries().keySet())) {
      return table(table);
    }
    ObjectNode merged = recorded.deepCopy();
    override(merged, table);
    return TableSettings.of(new SettingsNode("tables." + table, merged));
  }

  /** A bare name fits that table in any namespace, but with {@code from} it makes one table. */
  private boolean isOwn(TableName table, String name) {
    return naming.matches(table, TableName.parse(name).toString());
  }

  private void override(ObjectNode settings, TableName table) {
    merge(settings, everyTable);
    overrides.stream()
        .filter(override -> override.isFor(table, naming))
        .forEach(override -> override.applyTo(settings));
  }

  /** Groups of settings merge one by one; {@code columns} is a layout, and so is taken whole. */
  static void merge(ObjectNode into, SettingsNode layer) {
    layer
        .entries()
        .forEach(
            (name, node) -> {
              if (PrivacySettings.addsUp(name)) {
                into.set(
                    name, PrivacySettings.addedUp(new SettingsNode(name, into.path(name)), node));
              } else if (!name.equals("columns")
                  && node.value().isObject()
                  && into.get(name) instanceof ObjectNode group) {
                merge(group, node);
              } else {
                into.set(name, node.value().deepCopy());
              }
            });
  }

  static boolean isPattern(String name) {
    return name.contains("*") || name.contains("?");
  }

  private Optional<Location> path(SettingsNode node) {
    if (node.text().filter(String::isBlank).isPresent()) {
      throw node.wrong("is empty. Write a path, such as '.' for the folder of the settings");
    }
    return node.parse(folder::resolve, "the path of a folder, or s3://bucket/prefix");
  }

  private boolean isRemote(SettingsNode path) {
    return path(path).filter(location -> !location.isLocal()).isPresent();
  }

  private boolean matches(TableName table, Collection<String> patterns) {
    return !patterns.isEmpty()
        && patterns.stream().anyMatch(pattern -> naming.matches(table, pattern));
  }

  private static List<String> kinds(SettingsNode root) {
    return root.get("source").entries().keySet().stream()
        .filter(name -> !name.equals("queue") && !name.equals("relist"))
        .toList();
  }
}

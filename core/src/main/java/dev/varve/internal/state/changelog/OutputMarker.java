package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.HistorySettings;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Table;
import dev.varve.internal.state.loads.LoadTimeline;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state that Varve stores with each commit to a mirror or history: how far it has followed its
 * changelog.
 *
 * @param log which changelog it follows
 * @param batch how far it has come
 * @param rules the settings that its rows were made by
 * @param columns the source's columns as it holds them
 * @param order the revision of the rules for ordering changes that its rows are known to follow
 * @param removal the latest of retention's removals that it reflects; null for none
 */
public record OutputMarker(
    @JsonProperty("format_version") int formatVersion,
    @JsonProperty("log") String log,
    @JsonProperty("batch") long batch,
    @JsonProperty("rules") Map<String, String> rules,
    @JsonProperty("columns") List<Field> columns,
    @JsonProperty("order") @JsonInclude(JsonInclude.Include.NON_DEFAULT) int order,
    @JsonProperty("removal") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String removal) {

  /**
   * Release 0.1.0 had revision 0. Raise this when a mended rule can put old input in another order,
   * and have {@code OrderCheck} look for such input.
   */
  private static final int CURRENT_ORDER = 1;

  private static final String PARTIAL_SNAPSHOTS = "partial_snapshots";

  public static OutputMarker of(Table table) {
    return FormatVersion.read(table, OutputMarker.class);
  }

  public static OutputMarker reached(TableLog log, Output output) {
    return new OutputMarker(
        FormatVersion.CURRENT,
        log.state().attempt().log(),
        log.batch(),
        rules(log, output),
        log.schema().fields(),
        CURRENT_ORDER,
        latestRemoval(log.state()));
  }

  /** Whether the table may still hold versions that retention has removed from its changelog. */
  public boolean precedesRemovalIn(ChangelogMarker state) {
    return !Objects.equals(removal, latestRemoval(state));
  }

  private static @Nullable String latestRemoval(ChangelogMarker state) {
    Horizon.Removal latest = state.removal();
    return latest == null ? null : latest.id();
  }

  public boolean followsEarlierOrder() {
    return order < CURRENT_ORDER;
  }

  /** A table of an earlier format version needs no commit just for that. */
  public boolean isUpToDate(TableLog current, Output output) {
    OutputMarker now = reached(current, output);
    return equals(
        new OutputMarker(
            formatVersion, now.log, now.batch, now.rules, now.columns, now.order, now.removal));
  }

  /** The settings that differ from those which made the table. Column names may be old ones. */
  public List<String> changedRules(TableLog log, Output output) {
    Map<String, String> now = rules(log, output);
    Function<String, List<String>> columns =
        names ->
            Stream.of(Json.read(names, String[].class))
                .map(name -> Names.fold(log.schema().renames().column(name)))
                .sorted()
                .toList();
    Stream<String> snapshots =
        hasOtherPartialSnapshots(log) ? Stream.of(PARTIAL_SNAPSHOTS) : Stream.empty();
    Stream<String> others =
        now.keySet().stream()
            .filter(name -> !name.equals(PARTIAL_SNAPSHOTS))
            .filter(
                name -> {
                  String was = rules.getOrDefault(name, "");
                  String is = requireNonNull(now.get(name));
                  return (is.startsWith("[") && was.startsWith("["))
                      ? !columns.apply(is).equals(columns.apply(was))
                      : !is.equals(was);
                });
    return Stream.concat(others, snapshots).toList();
  }

  /** Only the snapshots that the table already reflects count. */
  private boolean hasOtherPartialSnapshots(TableLog log) {
    List<Instant> now = log.settings().loads().partialSnapshots();
    List<Instant> was =
        Stream.of(Json.read(rules.getOrDefault(PARTIAL_SNAPSHOTS, "[]"), String[].class))
            .map(Instant::parse)
            .toList();
    return !now.equals(was)
        && LoadTimeline.of(log.upTo(batch)).loads().stream()
            .anyMatch(load -> load.isSnapshotAt(now) != load.isSnapshotAt(was));
  }

  private static Map<String, String> rules(TableLog log, Output output) {
    TableSettings settings = log.settings();
    Map<String, String> rules = new TreeMap<>();
    rules.put("key", Json.write(settings.key()));
    rules.put("mode", Names.fold(settings.mode().name()));
    rules.put("overlap", settings.loads().overlap().toString());
    List<Instant> partial = settings.loads().partialSnapshots();
    if (!partial.isEmpty()) {
      rules.put(PARTIAL_SNAPSHOTS, Json.write(partial.stream().map(Instant::toString).toList()));
    }
    rules.put(
        "names",
        Json.write(
            settings.added(output).stream()
                .collect(
                    toMap(
                        AddedColumn::standardName,
                        settings.layout(output)::name,
                        (a, b) -> a,
                        TreeMap::new))));
    if (output == Output.HISTORY) {
      HistorySettings history = settings.history();
      rules.put("row_time", Json.write(Stream.ofNullable(settings.rowTime()).toList()));
      rules.put("history.ignore", Json.write(history.ignored()));
      rules.put("history.deletes", history.recordDeletes() ? "record" : "close");
      rules.put("history.open_end", String.valueOf(history.openEnd()));
    }
    return rules;
  }
}

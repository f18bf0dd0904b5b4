package dev.varve.truth;

import static dev.varve.truth.DebeziumSetting.NO_SCHEMAS;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_FROM;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_ROUTER;
import static dev.varve.truth.DebeziumSetting.SHARDS_UNANNOUNCED;
import static dev.varve.truth.DebeziumSetting.VALUES_ONLY;

import dev.varve.truth.Bucket.View;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the settings that the manual gives for a table of events, and answers truly. */
final class DebeziumOperator implements Operator {
  private static final Pattern SNAPSHOT = Pattern.compile("add (\\S+) to 'partial_snapshots'");

  private static final Pattern REBUILD = Pattern.compile("all rows with 'varve rebuild (\\S+)'");

  /** The times that a snapshot's messages bear. */
  record Span(Instant stamp, Instant firstSent, Instant lastSent) {
    /** Messages may give only milliseconds. */
    boolean has(Instant time) {
      return time.equals(stamp)
          || !(time.isBefore(firstSent.truncatedTo(ChronoUnit.MILLIS)) || time.isAfter(lastSent));
    }
  }

  private final DebeziumSetup setup;
  private final List<Column> columns;

  private final List<Span> filtered = new ArrayList<>();
  private final Set<String> calledPartial = new TreeSet<>();
  private int lastStep;

  private boolean namesShards;

  DebeziumOperator(DebeziumSetup setup, List<Column> columns) {
    this.setup = setup;
    this.columns = columns;

    namesShards = setup.has(SHARDS_BY_FROM);
  }

  void learnOfFilteredSnapshot(Span span) {
    filtered.add(span);
  }

  void learnOfEnd(int step) {
    lastStep = step;
  }

  String firstTable() {
    return setup.has(SHARDS_BY_FROM) || setup.has(SHARDS_BY_ROUTER)
        ? mergedTable()
        : setup.qualifiedTable(setup.shards().get(0));
  }

  @Override
  public Map<String, Object> settings(View view) {
    Map<String, Object> settings = new LinkedHashMap<>();
    if (!calledPartial.isEmpty()) {
      settings.put("partial_snapshots", List.copyOf(calledPartial));
    }
    if (setup.has(VALUES_ONLY)) {
      settings.put("key", Column.ID.name());
    }
    if (setup.has(NO_SCHEMAS) && columns.contains(Column.TOTAL)) {
      settings.put("columns", Map.of(Column.TOTAL.name(), "decimal(8,2)"));
      settings.put("decimal_encoding", "base64");
    }
    if (setup.has(NO_SCHEMAS) && columns.contains(Column.DUE)) {
      settings.put("columns", Map.of(Column.DUE.name(), "date"));
    }
    if (setup.has(SHARDS_BY_ROUTER)) {
      settings.put("path", "raw/" + setup.routedTopic());
    }
    if (namesShards) {
      String schema = setup.connector().schema();
      String databases =
          setup.shardsShareDatabaseName()
              ? "*:shop."
              : schema.isEmpty() ? "*." : "*." + schema + ".";
      settings.put("from", List.of(databases + setup.table()));
    }
    return settings;
  }

  @Override
  public Optional<Answer> answer(String message, View view) {
    if (setup.has(SHARDS_UNANNOUNCED) && !namesShards && message.contains("from")) {
      namesShards = true;
      return Optional.of(new NewTable(mergedTable()));
    }
    List<String> partial =
        SNAPSHOT
            .matcher(message)
            .results()
            .map(match -> match.group(1))
            .filter(time -> filtered.stream().anyMatch(span -> span.has(Instant.parse(time))))
            .toList();
    if (calledPartial.addAll(partial)) {
      return Optional.of(new NewSettings());
    }
    Matcher rebuild = REBUILD.matcher(message);
    if (rebuild.find()) {
      return Optional.of(new Arguments(List.of("rebuild", rebuild.group(1))));
    }
    if (view.step() < lastStep) {
      return Optional.of(new Wait());
    }
    return message.contains("--accept-load") && partial.isEmpty()
        ? Optional.of(new Flag("--accept-load"))
        : Optional.empty();
  }

  private String mergedTable() {
    return "merged." + setup.table();
  }
}

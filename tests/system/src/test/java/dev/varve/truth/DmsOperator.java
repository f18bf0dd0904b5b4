package dev.varve.truth;

import static dev.varve.truth.DmsSetting.CSV_NO_SUP_VALUE;
import static dev.varve.truth.DmsSetting.DECLARED_TYPES;
import static dev.varve.truth.DmsSetting.KEY_ONLY_LOGGING;
import static dev.varve.truth.DmsSetting.NULL_WORD;
import static dev.varve.truth.DmsSetting.TIMESTAMP_COLUMN;

import dev.varve.truth.Bucket.View;
import dev.varve.truth.DmsLoader.Load;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes the settings that docs/how-to/dms.md gives for an endpoint, and answers truly. */
final class DmsOperator implements Operator {
  private static final Pattern RETRACT = Pattern.compile("To skip it, run 'varve (retract [^']+)'");

  private static final Pattern REBUILD = Pattern.compile("'varve (rebuild [^']+)'");

  private record Alteration(
      int stepBefore, Instant time, List<Column> before, List<Column> after) {}

  private final DmsEndpoint endpoint;
  private final List<Column> key;
  private final List<Column> firstColumns;
  private final DmsRows layout;
  private final List<Load> loads;
  private final List<Integer> truncates = new ArrayList<>();
  private final List<Alteration> alterations = new ArrayList<>();

  /** The step at which the settings were last brought up to date; negative before the first. */
  private int settingsStep = -1;

  /** If not, only a dropped column gets them, as the manual says. */
  private boolean askedForEarlierColumns;

  DmsOperator(DmsEndpoint endpoint, Database database, List<Load> loads) {
    this.endpoint = endpoint;
    this.loads = loads;
    key = database.key();
    firstColumns = database.columns();
    layout = new DmsRows(endpoint, key);
  }

  void learnOfTruncate(int step) {
    truncates.add(step);
  }

  void learnOfAlter(int stepBefore, Instant time, List<Column> before, List<Column> after) {
    alterations.add(new Alteration(stepBefore, time, before, after));
  }

  @Override
  public Map<String, Object> settings(View view) {
    if (settingsStep < 0) {
      settingsStep = view.step();
    }
    Map<String, Object> settings = new LinkedHashMap<>();
    settings.put("key", names(key));
    settings.put("time_zone", endpoint.zone().getId());
    if (endpoint.has(TIMESTAMP_COLUMN)) {
      settings.put("time", DmsRows.STAMP.name());
    }
    if (endpoint.hasSequence()) {
      settings.put("sequence", DmsRows.SEQUENCE.name());
    }
    if (endpoint.has(NULL_WORD)) {
      settings.put("null_value", "NULL");
    }
    if (endpoint.has(KEY_ONLY_LOGGING)) {
      settings.put("unavailable_value", endpoint.has(CSV_NO_SUP_VALUE) ? DmsRows.NOT_LOGGED : "");
    }
    List<Column> columns = firstColumns;
    for (Alteration alteration : alterationsBy(settingsStep)) {
      columns = alteration.after();
      if (endpoint.isHeaderless()
          && (askedForEarlierColumns || columns.size() < alteration.before().size())) {
        settings.put(
            "earlier_columns", Map.of(alteration.time().toString(), layout(alteration.before())));
      }
    }
    if (endpoint.isHeaderless() || endpoint.has(DECLARED_TYPES)) {
      settings.put("columns", layout(columns));
    }
    return settings;
  }

  @Override
  public Optional<Answer> answer(String message, View view) {
    if (message.contains("columns")
        && !alterationsBy(view.step()).equals(alterationsBy(settingsStep))) {
      settingsStep = view.step();
      return Optional.of(new NewSettings());
    }
    if (message.contains("earlier_columns")
        && !askedForEarlierColumns
        && !alterationsBy(view.step()).isEmpty()) {
      askedForEarlierColumns = true;
      return Optional.of(new NewSettings());
    }
    Matcher rebuild = REBUILD.matcher(message);
    if (askedForEarlierColumns && rebuild.find()) {
      return Optional.of(new Arguments(List.of(rebuild.group(1).split(" "))));
    }
    List<Load> begun = loads.stream().filter(load -> load.stepBefore() < view.step()).toList();
    if (message.contains("--truncated")
        && truncates.removeIf(step -> step <= view.step() && isAfter(step, begun))) {
      return Optional.of(new Flag("--truncated"));
    }
    if (view.copying() || begun.stream().anyMatch(load -> load.isUnderWayAt(view.step()))) {
      return Optional.of(new Wait());
    }
    if (begun.isEmpty()) {
      return Optional.empty();
    }
    Load latest = begun.get(begun.size() - 1);
    Matcher retract = RETRACT.matcher(message);
    Optional<List<String>> skip =
        retract.find()
            ? Optional.of(List.of((retract.group(1) + " --yes").split(" ")))
            : Optional.empty();
    if (message.contains("left over")
        && skip.filter(
                words -> latest.parts().stream().noneMatch(part -> words.contains(part.path())))
            .isPresent()) {
      return skip.map(Arguments::new);
    }
    if (latest.whole()) {
      return message.contains("--accept-load")
          ? Optional.of(new Flag("--accept-load"))
          : Optional.empty();
    }
    if (skip.isPresent()) {
      return skip.map(Arguments::new);
    }
    boolean startsAgain = loads.size() > begun.size();
    return startsAgain ? Optional.of(new Wait()) : Optional.empty();
  }

  private static boolean isAfter(int step, List<Load> loads) {
    return loads.stream().allMatch(load -> load.lastStep() < step);
  }

  private List<Alteration> alterationsBy(int step) {
    return alterations.stream().filter(alteration -> alteration.stepBefore() < step).toList();
  }

  /** Files with a header need only the types. The fields that DMS adds get none. */
  private Map<String, @Nullable String> layout(List<Column> columns) {
    Map<String, @Nullable String> types = new LinkedHashMap<>();
    for (Column field : endpoint.isHeaderless() ? layout.fields(columns) : columns) {
      boolean typed = endpoint.has(DECLARED_TYPES) && columns.contains(field);
      types.put(field.name(), typed ? layout.typeOf(field) : null);
    }
    return types;
  }

  private static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }
}

package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.files.TakenFile;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputFields.Stamps;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Learns from the source what format 1 did not record: whether an input's stamps were local times
 * or instants, and whether another {@code time_format} reads them otherwise.
 */
final class SourceStamps {
  /** What some stamp of a file is like. */
  private enum Finding {
    LOCAL,
    INSTANT,
    READ_OTHERWISE,
    /** The recorded format cannot write its logged time so that today's settings read it alike. */
    TEXT_LOST,
    /**
     * A stamp gives the time that the ledger has, so the recorded settings are those that read it.
     */
    CONFIRMED
  }

  private final Supplier<Session> sessions;
  private final TableLog log;
  private final TableSettings settings;
  private final OldInput old;
  private final Map<Long, InputFields> learnt = new HashMap<>();
  private final Set<Long> formatted = new HashSet<>();

  /** Each file is read in a session of its own, which takes its scratch files with it. */
  SourceStamps(Supplier<Session> sessions, TableLog log, TableSettings settings, OldInput old) {
    this.sessions = sessions;
    this.log = log;
    this.settings = settings;
    this.old = old;
  }

  /**
   * The entries for which the lake cannot tell what today's zone or format make of their stamps.
   */
  static List<LedgerEntry> inDoubt(TableLog log, TableSettings settings, OldInput old) {
    CaptureSettings was = log.settings().capture();
    boolean otherZone = !was.zone().normalized().equals(settings.capture().zone().normalized());
    boolean otherFormat = !Objects.equals(was.timeFormat(), settings.capture().timeFormat());
    if (!ChangeOrder.sameTime(log.settings(), settings)) {
      return List.of();
    }
    return log.taken().stream()
        .filter(
            entry -> {
              InputFields fields = old.fieldsOf(entry);
              return (otherZone && fields.stamps() == Stamps.UNKNOWN)
                  || (otherFormat
                      && fields.guessed()
                      && fields.fields().stream()
                          .anyMatch(
                              field ->
                                  isTime(log, field.name())
                                      && field.form() == InputField.Form.TYPED));
            })
        .toList();
  }

  /** The old input with all that the source still shows. A note names the rest. */
  OldInput learn(List<LedgerEntry> alsoInDoubt, Remarks remarks) {
    List<LedgerEntry> doubtful =
        Stream.concat(inDoubt(log, settings, old).stream(), alsoInDoubt.stream())
            .distinct()
            .toList();
    String folder = log.state().source();
    if (folder != null && !doubtful.isEmpty()) {
      Location source = new Location(folder);
      try (Store store = Store.of(source)) {
        doubtful.stream()
            .filter(entry -> entry.origin().isFile())
            .collect(groupingBy(entry -> List.of(entry.origin().path(), entry.origin().checksum())))
            .values()
            .forEach(ofFile -> learn(store, source, ofFile));
      }
    }
    List<String> left =
        doubtful.stream()
            .filter(entry -> !learnt.containsKey(entry.id()))
            .map(entry -> entry.origin().path())
            .distinct()
            .toList();
    if (!left.isEmpty()) {
      remarks.note(
          ("Cannot correct the times in '%s' of %s: %s. Release 0.1.0 did not keep their text, and"
               + " the source is gone, has changed, mixes kinds of time, or does not show how they"
               + " were read. %s")
              .formatted(
                  log.settings().capture().time(),
                  Words.count(left.size(), "input"),
                  Remarks.some(left),
                  UnappliedSettings.startAgain(log.table())));
    }
    return old.with(learnt, formatted);
  }

  private void learn(Store store, Location source, List<LedgerEntry> ofFile) {
    LedgerEntry first = ofFile.get(0);
    Input input =
        new Input(
            first.id(),
            first.origin(),
            null,
            first.load() == null ? null : first.part().role(),
            null);
    Set<Finding> found = EnumSet.noneOf(Finding.class);
    try (Session own = sessions.get()) {
      List<Slice> slices =
          TakenFile.of(first.origin(), log.table(), settings)
              .readAgain(own, store, source, input, log.settings())
              .orElse(null);
      if (slices == null) {
        return;
      }
      slices.forEach(slice -> look(own, slice, ofFile, found));
    }
    boolean local = found.contains(Finding.LOCAL);
    if (local && (found.contains(Finding.INSTANT) || !found.contains(Finding.CONFIRMED))) {
      return;
    }
    if (!found.contains(Finding.READ_OTHERWISE)) {
      record(ofFile, local ? Scalar.TIMESTAMP : Scalar.TIMESTAMPTZ);
    } else if (local && !found.contains(Finding.TEXT_LOST)) {
      record(ofFile, Scalar.STRING);
      formatted.addAll(LedgerEntry.ids(ofFile));
    }
  }

  private void record(List<LedgerEntry> entries, Type stamps) {
    entries.forEach(entry -> learnt.put(entry.id(), knowing(old.fieldsOf(entry), stamps)));
  }

  private void look(Session own, Slice slice, List<LedgerEntry> entries, Set<Finding> found) {
    int field =
        IntStream.range(0, slice.fields().size())
            .filter(i -> isTime(log, slice.fields().get(i).name()))
            .findFirst()
            .orElse(-1);
    if (field < 0) {
      if (slice.isEvents()) {
        found.add(Finding.INSTANT);
      }
      return;
    }
    CaptureSettings was = log.settings().capture();
    Type type = slice.fields().get(field).type();
    BiFunction<ZoneId, @Nullable String, Sql> stamp =
        (zone, format) -> new TimeText(zone, format).micros(Sql.of("text"), type);
    own.forEach(
        SqlTemplate.of(
                """
                SELECT bool_or(east <> west), bool_or(east = west OR (text IS NULL AND ${events})),
                       bool_or(was IS NOT NULL AND was IS DISTINCT FROM now OR (was IS NULL AND ${slashed})),
                       bool_or(was IS NOT NULL AND now IS DISTINCT FROM ${rewritten}), bool_or(${logged})
                FROM (SELECT text, ${east} AS east, ${west} AS west, ${was} AS was, ${now} AS now
                      FROM (SELECT DISTINCT ${field} AS text FROM ${rows}))
                """)
            .with("east", stamp.apply(ZoneOffset.ofHours(1), was.timeFormat()))
            .with("west", stamp.apply(ZoneOffset.ofHours(-1), was.timeFormat()))
            .with("was", stamp.apply(was.zone(), was.timeFormat()))
            .with("now", stamp.apply(was.zone(), settings.capture().timeFormat()))
            .with(
                "rewritten",
                was.timeFormat() == null
                    ? Sql.NULL
                    : new TimeText(was.zone(), settings.capture().timeFormat())
                        .micros(was.times().formatted(Sql.of("make_timestamptz(was)"))))
            .with("events", Sql.bool(slice.isEvents()))
            // Other dates in its file settled such a one, which a new format may read either way.
            .with(
                "slashed",
                Sql.of(
                    "now IS NOT NULL AND regexp_matches(text::VARCHAR, %s)",
                    literal(TimeText.SLASHED)))
            .with(
                "logged",
                Sql.in(
                    Sql.of("was"),
                    entries.stream()
                        .flatMap(
                            entry ->
                                Stream.of(entry.contents().earliest(), entry.contents().latest()))
                        .toList()))
            .with("field", Slice.alias(field))
            .with("rows", slice.rows().relation(own))
            .sql(),
        row -> {
          int column = 1;
          for (Finding finding : Finding.values()) {
            if (row.getBoolean(column++)) {
              found.add(finding);
            }
          }
        });
  }

  private InputFields knowing(InputFields fields, Type type) {
    InputField.Form form = type == Scalar.STRING ? InputField.Form.TEXT : InputField.Form.TYPED;
    return fields
        .with(
            fields.fields().stream()
                .map(
                    field ->
                        isTime(log, field.name()) && log.schema().indexOf(field.name()) < 0
                            ? new InputField(field.name(), type, form)
                            : field)
                .toList())
        .with(type == Scalar.TIMESTAMPTZ ? Stamps.INSTANTS : Stamps.LOCAL, fields.unstamped());
  }

  private static boolean isTime(TableLog log, String name) {
    String time = log.settings().capture().time();
    Renames renames = log.schema().renames();
    return time != null && Names.same(renames.column(name), renames.column(time));
  }
}

package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.RepeatedHour;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The rows whose stamps are local times in a {@link RepeatedHour}, new or logged. Each has {@code
 * input}, {@code row_no}, {@code stamp}, and for a message its {@code topic} with the partition and
 * its {@code position} there.
 */
final class LocalStamps {
  /**
   * No zone is this far from UTC, so a text that gives the same instant here names its own offset.
   */
  private static final ZoneOffset NOWHERE = ZoneOffset.MIN;

  private final TableSettings settings;
  private final RepeatedHour hour;

  LocalStamps(TableSettings settings, RepeatedHour hour) {
    this.settings = settings;
    this.hour = hour;
  }

  /** A database's changes have their order from its log, and an import has no stream. */
  static boolean mayBeIn(Origin origin) {
    return origin.isFile() || origin.fromKafka();
  }

  static boolean mayBeIn(CheckedSlice checked) {
    return checked.hasTime()
        && !checked.stamps().equals(StampRecord.NONE)
        && checked.slice().inputs().stream().allMatch(input -> mayBeIn(input.origin()));
  }

  /** The condition that a slice's row is one. */
  Sql isOne(CheckedSlice checked) {
    StampRecord stamps = checked.stamps();
    return within(
        stamps.kind() == InputFields.Stamps.LOCAL
            ? Sql.of("%s IS NOT NULL", Slice.alias(requireNonNull(checked.roles().time())))
            : isLocal(requireNonNull(stamps.text())));
  }

  /** The {@code topic} and {@code position} of a slice's rows. */
  static SelectList message(CheckedSlice checked) {
    boolean events = checked.slice().isEvents();
    return SelectList.of()
        .with(
            "topic",
            events ? Sql.of("event.topic || ':' || event.partition") : Sql.of("NULL::VARCHAR"))
        .with("position", events ? Sql.of("event['offset']") : Sql.of("NULL::BIGINT"));
  }

  Rows of(CheckedSlice checked) {
    return checked
        .goodRows()
        .where(isOne(checked))
        .select(SelectList.of("input", "row_no", "stamp").and(message(checked)));
  }

  /** Stamps of an unknown kind count as local, and inputs without fields have none. */
  Rows of(TableLog log, List<LedgerEntry> entries, Map<Long, InputFields> fields) {
    List<LedgerEntry> local = new ArrayList<>();
    List<LedgerEntry> partly = new ArrayList<>();
    Set<String> names = new TreeSet<>();
    Renames renames = log.schema().renames();
    String time = renames.column(requireNonNull(settings.capture().time()));
    for (LedgerEntry entry : entries) {
      InputFields own = fields.getOrDefault(entry.id(), InputFields.NONE);
      own.names().stream()
          .filter(name -> Names.same(renames.column(name), time))
          .forEach(names::add);
      if (own.stamps() != InputFields.Stamps.INSTANTS) {
        local.add(entry);
        if ((own.unstamped() || own.guessed())
            && hour.meets(entry.contents().time(), entry.contents().time())) {
          partly.add(entry);
        }
      }
    }
    Sql unstamped =
        Sql.any(
            partly,
            entry ->
                Sql.of(
                    "(input = %s AND stamp = %s)",
                    number(entry.id()), number(entry.contents().time())));
    Sql text =
        names.isEmpty()
            ? Sql.of("NULL::VARCHAR")
            : Sql.of(
                "coalesce(%s)", Sql.list(names, name -> Sql.of("_as_written[%s]", literal(name))));
    return log.changelog()
        .scan(
            InputIds.of(entries),
            List.of(),
            List.of(
                AddedColumn.INPUT,
                AddedColumn.ROW,
                AddedColumn.CHANGED_AT,
                AddedColumn.AS_WRITTEN,
                AddedColumn.TOPIC,
                AddedColumn.TOPIC_PARTITION,
                AddedColumn.OFFSET))
        .select(
            SelectList.of()
                .with("input", Sql.of("_input"))
                .with("row_no", Sql.of("_row"))
                .with("stamp", Sql.of("epoch_us(_changed_at)"))
                .with("topic", Sql.of("_topic || ':' || _topic_partition"))
                .with("position", Sql.of("_offset"))
                .with("text", text))
        .where(
            within(
                Sql.of(
                    "CASE WHEN text IS NULL THEN (%s) AND NOT (%s) ELSE %s END",
                    local.isEmpty() ? Sql.FALSE : InputIds.of(local).contains(Sql.of("input")),
                    unstamped,
                    isLocal(Sql.of("text")))))
        .select("input", "row_no", "stamp", "topic", "position");
  }

  private Sql within(Sql condition) {
    return Sql.of(
        "CASE WHEN stamp >= %s AND stamp < %s THEN %s ELSE false END",
        number(hour.start()), number(hour.end()), condition);
  }

  private Sql isLocal(Sql text) {
    return Sql.of(
        "%s IS NOT NULL AND %s IS DISTINCT FROM stamp",
        text, new TimeText(NOWHERE, settings.capture().timeFormat()).micros(text));
  }
}

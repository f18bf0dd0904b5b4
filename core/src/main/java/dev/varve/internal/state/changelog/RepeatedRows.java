package dev.varve.internal.state.changelog;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Repeats;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives back the rows that loads' parts {@linkplain Repeats repeat}, from the older rows that hold
 * their values.
 *
 * @param parts those for which the selection has rows stand
 * @param timeField the name under which {@code _as_written} keeps a stamp; null if it keeps none
 */
public record RepeatedRows(
    RowSelection selection, List<LedgerEntry> parts, @Nullable String timeField)
    implements Serializable {
  /**
   * A repeated row's place in its file is not kept. Its {@code _row} is at least this, and is made
   * of the input and the number of the row that it repeats.
   */
  public static final long UNNUMBERED = 1L << 32;

  /** SQL for where in the source's files a changelog row was, for people. */
  public static final Sql PLACE_IN_FILE =
      Sql.of(
          "_source_file || CASE WHEN _row < %s THEN ' row ' || abs(_row) ELSE '' END",
          number(UNNUMBERED));

  /** Takes the part for which each span stands among some entries. */
  public static RepeatedRows of(TableLog log, RowSelection selection, List<LedgerEntry> entries) {
    Set<Long> repeating =
        selection.spans().stream()
            .map(RowSelection.Span::repeatedBy)
            .filter(Objects::nonNull)
            .collect(toSet());
    return new RepeatedRows(
        selection,
        entries.stream().filter(entry -> repeating.contains(entry.id())).toList(),
        timeField(log.schema(), log.settings()));
  }

  /** Null for a time that is also a column of the table, since that is a value like any other. */
  public static @Nullable String timeField(Schema schema, TableSettings settings) {
    String time = settings.capture().time();
    return time == null || schema.indexOf(time) >= 0 ? null : time;
  }

  /** SQL for what {@code _as_written} has besides the stamp; NULL if that is nothing. */
  public static Sql withoutStamp(Sql asWritten, @Nullable String timeField) {
    return timeField == null
        ? asWritten
        : Sql.of(
            """
            CASE WHEN %1$s IS NOT NULL THEN nullif(map_from_entries(
              list_filter(map_entries(%1$s), lambda e: lower(e.key) <> lower(%2$s))), MAP {}) END\
            """,
            asWritten, literal(timeField));
  }

  /** SQL for the stamp in {@code _as_written}. */
  public static Sql stamp(Sql asWritten, String timeField) {
    return Sql.of(
        "list_filter(map_entries(%s), lambda e: lower(e.key) = lower(%s))[1].value",
        asWritten, literal(timeField));
  }

  /**
   * Picks from changelog rows, and has those that are repeated say so in whichever added columns
   * they have. Each also gets its {@code last_period}.
   */
  public Relation in(Session session, Relation rows) {
    Relation picked = selection.pick(session, rows);
    SelectList columns = SelectList.of();
    Map<String, Sql> ifRepeated = ifRepeated();
    for (String name : picked.without("repeated_by").columns()) {
      Sql value = parts.isEmpty() ? null : ifRepeated.get(name);
      columns.with(
          name,
          value == null
              ? Sql.EMPTY
              : Sql.of(
                  "CASE WHEN repeated_by IS NULL THEN picked.%s ELSE %s END",
                  identifier(name), value));
    }
    return parts.isEmpty()
        ? picked.select(columns)
        : Relation.ofQuery(
            Sql.of(
                "SELECT %s FROM %s picked LEFT JOIN %s ON repeated_by = part_input",
                columns, picked, session.once(this, () -> partsTable(session))),
            columns.names());
  }

  private Map<String, Sql> ifRepeated() {
    Sql spellings = withoutStamp(Sql.of("picked._as_written"), timeField);
    return Map.of(
        AddedColumn.INPUT.standardName(),
        Sql.of("repeated_by"),
        AddedColumn.ROW.standardName(),
        Sql.of(
            "CASE WHEN picked._row >= %1$s THEN picked._row ELSE picked._input * %1$s + picked._row"
                + " END",
            number(UNNUMBERED)),
        AddedColumn.CHANGED_AT.standardName(),
        Sql.of("make_timestamptz(part_time)"),
        AddedColumn.SEQUENCE.standardName(),
        Sql.NULL,
        AddedColumn.SOURCE_FILE.standardName(),
        Sql.of("part_file"),
        AddedColumn.BATCH.standardName(),
        Sql.of("part_batch"),
        AddedColumn.INGESTED_AT.standardName(),
        Sql.of("make_timestamptz(part_ingested_at)"),
        AddedColumn.AS_WRITTEN.standardName(),
        timeField == null
            ? spellings
            : Sql.of(
                "CASE WHEN part_stamp IS NULL THEN %1$s ELSE map_concat(coalesce(%1$s, MAP {}), MAP"
                    + " {%2$s: part_stamp}) END",
                spellings, literal(timeField)));
  }

  private Sql partsTable(Session session) {
    return session.keep(
        "parts",
        Sql.of(
            "part_input BIGINT, part_time BIGINT, part_file VARCHAR, part_batch BIGINT,"
                + " part_ingested_at BIGINT, part_stamp VARCHAR"),
        parts,
        (out, part) -> {
          Repeats repeats = requireNonNull(Repeats.of(part));
          out.append(part.id()).append(part.contents().earliest()).append(part.origin().path());
          out.append(repeats.batch()).append(repeats.ingestedAt()).append(repeats.stamp());
        });
  }
}

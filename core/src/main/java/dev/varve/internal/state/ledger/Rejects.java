package dev.varve.internal.state.ledger;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.StoredRows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The table of rows that could not be applied. */
public final class Rejects {
  public static final TableName NAME = new TableName(TableName.VARVE, "rejects");

  /** Where in Kafka a rejected message is. */
  public static final Type MESSAGE =
      new Type.Struct(
          List.of(
              new Field("topic", Scalar.STRING),
              new Field("partition", Scalar.INT),
              new Field("offset", Scalar.LONG),
              new Field("published_at", Scalar.TIMESTAMPTZ)));

  /** A row that could not be decoded. {@code layout} says how to read {@code raw} again. */
  public static final RowShape MALFORMED =
      new RowShape(
          "rejects", SelectList.of("input", "row_no", "reason", "raw", "layout", "message"));

  /** Any rejected row. {@code key} is NULL if that could not be read. */
  public static final RowShape SHAPE = MALFORMED.and("key");

  private static final List<Field> FIELDS =
      List.of(
          new Field("table_name", Scalar.STRING),
          new Field("file", Scalar.STRING),
          new Field("row", Scalar.LONG),
          new Field("reason", Scalar.STRING),
          new Field("raw", Scalar.STRING),
          new Field("layout", Scalar.STRING),
          new Field("message", MESSAGE),
          new Field("key", Type.MapOf.OF_TEXT),
          new Field("input", Scalar.LONG),
          new Field("batch", Scalar.LONG),
          new Field("attempt", Scalar.STRING),
          new Field("rejected_at", Scalar.TIMESTAMPTZ));

  private static final InputPart.Place PLACE =
      new InputPart.Place(
          Sql.of("input"),
          Sql.identifier("row"),
          Sql.of("message.topic"),
          Sql.of("message.partition"),
          Sql.of("message['offset']"));

  private final SystemTable table;

  public Rejects(Catalog catalog) {
    this.table = new SystemTable(catalog, NAME, FIELDS);
  }

  public SystemTable table() {
    return table;
  }

  /**
   * Puts rejects in files for {@link #append}. They need {@code file} besides their {@link #SHAPE}.
   */
  public static Rows stage(Session session, TableName source, Attempt attempt, Rows rejects) {
    Rows rows =
        rejects.select(
            SelectList.of()
                .with("table_name", literal(source.toString()))
                .and("file")
                .with("row", Sql.of("row_no"))
                .and("reason", "raw", "layout", "message", "key", "input")
                .with("batch", number(attempt.batch()))
                .with("attempt", literal(attempt.id()))
                .with("rejected_at", Sql.of("now()")));
    TaskRunner runner = TaskRunner.of(session);
    return Rows.union(runner.each("rejecting", runner.pieces(rows), StoredRows::write));
  }

  /**
   * Without files this only creates the table, so that a query for rejects always has an answer.
   */
  public void append(Session session, List<Rows> staged) {
    if (!staged.isEmpty()) {
      table.append(session, Rows.union(staged));
    } else if (!table.exists()) {
      table.append(session, Sql.of("FROM %s", table.relation()));
    }
  }

  /** The rejects of some entries, less those that have been tried again or retracted. */
  public Sql standing(TableName source, List<LedgerEntry> taken, Retractions retractions) {
    return held(source, taken, Sql.of("NOT %s", InputPart.contain(retractions.ofRejects(), PLACE)));
  }

  /** Those that lie in some parts, and stand or would stand but for a retraction. */
  public Sql within(TableName source, List<LedgerEntry> taken, List<InputPart> parts) {
    return held(source, taken, InputPart.contain(parts, PLACE));
  }

  private Sql held(TableName source, List<LedgerEntry> taken, Sql condition) {
    return Sql.of(
        "(FROM %s WHERE table_name = %s AND %s AND %s)",
        table.relation(), literal(source.toString()), isStanding(taken), condition);
  }

  /** The condition that a row of the table has been retracted. */
  public static Sql isRetracted(Map<TableName, Retractions> retractions) {
    return Sql.of(
        "(%s)",
        Sql.any(
            retractions.entrySet().stream().filter(each -> !each.getValue().isEmpty()).toList(),
            each ->
                Sql.of(
                    "(table_name = %s AND %s)",
                    literal(each.getKey().toString()),
                    InputPart.contain(each.getValue().ofRejects(), PLACE))));
  }

  /** Removes a table's rejects, up to a batch, that can never stand again. */
  public void removeSuperseded(
      Session session,
      TableName source,
      List<LedgerEntry> taken,
      Retractions retractions,
      long batch) {

    table.replace(
        session,
        Sql.of(
            "table_name = %s AND batch <= %s AND (NOT %s OR %s)",
            literal(source.toString()),
            number(batch),
            isStanding(taken),
            InputPart.contain(retractions.superseded(), PLACE)),
        null);
  }

  /** How many rows one attempt wrote for one input. */
  public record Count(String attempt, long input, long rows) {}

  /** All rows that are not retracted counted, by table, standing or not. */
  public Map<String, List<Count>> counts(Session session, Map<TableName, Retractions> retractions) {
    Map<String, List<Count>> counts = new HashMap<>();
    session.forEach(
        Sql.of(
            "SELECT table_name, attempt, input, count(*) FROM %s WHERE NOT %s GROUP BY ALL",
            table.relation(), isRetracted(retractions)),
        row ->
            counts
                .computeIfAbsent(row.getString(1), name -> new ArrayList<>())
                .add(new Count(row.getString(2), row.getLong(3), row.getLong(4))));
    return counts;
  }

  /** The entries whose rejects stand. */
  public static List<LedgerEntry> holders(List<LedgerEntry> entries) {
    Map<Long, Attempt> retriedIn = new HashMap<>();
    entries.forEach(
        entry ->
            Optional.ofNullable(entry.retryOf())
                .ifPresent(id -> retriedIn.put(id, entry.attempt())));
    return entries.stream()
        .filter(
            entry ->
                entry.contents().rejected() > 0
                    && retriedIn.getOrDefault(entry.id(), entry.attempt()).equals(entry.attempt()))
        .toList();
  }

  private static Sql isStanding(List<LedgerEntry> entries) {
    Map<String, List<LedgerEntry>> byAttempt =
        holders(entries).stream().collect(groupingBy(entry -> entry.attempt().id()));
    return Sql.of(
        "(%s)",
        Sql.any(
            byAttempt.entrySet(),
            inputs ->
                Sql.of(
                    "(attempt = %s AND %s)",
                    literal(inputs.getKey()),
                    Sql.in(Sql.of("input"), LedgerEntry.ids(inputs.getValue())))));
  }

  /** (input, key) of the rejects of some inputs whose key could be read. */
  public Rows keys(List<LedgerEntry> inputs, List<Rows> staged) {
    return Rows.union(
            Stream.concat(Stream.of(table.rows()), staged.stream())
                .map(rows -> rows.select("input", "key", "attempt"))
                .toList())
        .where(
            Sql.of(
                "key IS NOT NULL AND %s AND attempt IN (%s)",
                Sql.in(Sql.of("input"), LedgerEntry.ids(inputs)),
                Sql.list(inputs, input -> literal(input.attempt().id()))));
  }
}

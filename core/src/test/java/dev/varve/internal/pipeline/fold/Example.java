package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.parquet.ParquetWriter;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.RepeatIndex;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retractions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table of (id, name, note) has received, and what the fold makes of it. There is no lake:
 * the changelog is one scratch file. Times are whole hours.
 */
final class Example {
  /** As a note: the source left the value out. */
  static final String UNAVAILABLE = "?";

  private static final long HOUR = 3_600_000_000L;
  private static final Attempt ATTEMPT = Attempt.after(null);
  private static final Schema SCHEMA =
      new Schema(
          Stream.of(
                  new Field("id", Type.Scalar.LONG),
                  new Field("name", Type.Scalar.STRING),
                  new Field("note", Type.Scalar.STRING))
              .map(field -> new Column(field.name(), field.type(), List.of(field), List.of()))
              .toList(),
          Renames.NONE);

  /** One row of an input. */
  record Row(
      String op,
      long hour,
      long id,
      @Nullable String name,
      @Nullable String note,
      @Nullable String sequence,
      @Nullable Long oldId,
      @Nullable String server,
      boolean snapshot) {
    Row note(@Nullable String text) {
      return new Row(op, hour, id, name, text, sequence, oldId, server, snapshot);
    }

    Row sequence(long position) {
      return new Row(op, hour, id, name, note, Long.toString(position), oldId, server, snapshot);
    }

    Row formerly(long key) {
      return new Row(op, hour, id, name, note, sequence, key, server, snapshot);
    }

    /** As an event from a database server. */
    Row from(String origin, boolean inSnapshot) {
      return new Row(op, hour, id, name, note, sequence, oldId, origin, inSnapshot);
    }
  }

  private final Session session;
  private final List<LedgerEntry> entries = new ArrayList<>();
  private final List<Sql> rows = new ArrayList<>();
  private String settings = "{'key': 'id'}";
  private int fieldIds;
  private boolean fromServers;

  Example(Session session) {
    this.session = session;
  }

  static Row upsert(long hour, long id, String name) {
    return new Row("update", hour, id, name, null, null, null, null, false);
  }

  static Row delete(long hour, long id) {
    return new Row("delete", hour, id, null, null, null, null, null, false);
  }

  static Row tombstone(long hour, long id) {
    return new Row("tombstone", hour, id, null, null, null, null, null, false);
  }

  static Row truncate(long hour) {
    return new Row("truncate", hour, 0, null, null, null, null, null, false);
  }

  /** Takes the table's settings as JSON, with single quotes. */
  void settings(String json) {
    settings = json;
  }

  @CanIgnoreReturnValue
  Example changes(Row... changes) {
    return file("changes" + entries.size(), changes);
  }

  @CanIgnoreReturnValue
  Example file(String name, Row... changes) {
    return add(name, List.of(changes), null, 1);
  }

  /** Changes in the last of some batches that one ledger entry sums up. */
  @CanIgnoreReturnValue
  Example afterBatches(long batches, Row... changes) {
    return add("changes" + entries.size(), List.of(changes), null, batches);
  }

  /** A full load of some names, by id. */
  @CanIgnoreReturnValue
  Example load(long hour, Map<Integer, String> names) {
    LoadRole role = new LoadRole("", "LOAD", false, entries.size() + 1, null, false);
    return add(
        "LOAD00000001.csv",
        names.entrySet().stream()
            .map(
                row ->
                    new Row(
                        "load", hour, row.getKey(), row.getValue(), null, null, null, null, false))
            .toList(),
        new LoadPart(role, hour * HOUR, LoadPart.Dating.ROWS, List.of(), false),
        1);
  }

  /** Such as "at 3: U 1 Ann", by key and then in order. */
  List<String> states() {
    return statesAsText(states(log()));
  }

  /** As {@link #states()}, by the plain rule that every key gets every truncate. */
  List<String> statesWithEveryTruncate() {
    TableLog log = log();
    return statesAsText(Fold.withEveryTruncate(session, log, events(log)).states());
  }

  /** How many events the fold puts in order, with each key's copies of the truncates. */
  long orderedEvents() {
    TableLog log = log();
    return session.count(Fold.of(session, log, events(log), 0).filled());
  }

  /** How many versions have each length of note, when all are read as a merge writes them. */
  Map<Long, Long> versionsByNoteLength() {
    TableLog log = log();
    Fold fold = Fold.of(session, log, events(log), 0);
    Map<Long, Long> counts = new TreeMap<>();
    fold.largeValues()
        .resolveInPieces(
            new Versions(log, log.settings().history()).of(fold.states()),
            piece ->
                session.forEach(
                    Sql.of("SELECT length(c2), count(*) FROM %s GROUP BY ALL", piece),
                    row -> counts.merge(row.getLong(1), row.getLong(2), Long::sum)));
    return counts;
  }

  /** The notes as {@code explain} shows them, for a table whose notes are folded by reference. */
  Collection<String> shownNotes() {
    TableLog log = log();
    Fold fold = Fold.of(session, log, events(log), 0);
    List<String> references = lines(Sql.of("SELECT DISTINCT c2::VARCHAR FROM %s", fold.states()));
    return fold.largeValues().texts(Schema.alias(2), references, List.of()).values();
  }

  private List<String> statesAsText(Relation states) {
    return lines(
        Sql.of(
            "SELECT concat_ws(' ', 'at', t // %s || ':', op, c0, c1, c2) FROM %s ORDER BY c0, n",
            number(HOUR), states));
  }

  /** Such as "1 Ann from 3 to 5 update", by key and then in order. */
  List<String> versions() {
    TableLog log = log();
    Relation versions =
        log.settings().key().isEmpty()
            ? Keyless.versions(session, log, events(log))
            : new Versions(log, log.settings().history()).of(states(log));
    return lines(
        Sql.of(
            """
            SELECT concat_ws(' ', c0, c1, c2, CASE WHEN is_deleted THEN 'deleted' END,
                             'from ' || valid_from // %1$s, 'to ' || valid_to // %1$s, ended_by)
            FROM %2$s ORDER BY c0, valid_from\
            """,
            number(HOUR), versions));
  }

  private Relation states(TableLog log) {
    return session.keep("states", Fold.of(session, log, events(log), 0).states());
  }

  private Relation events(TableLog log) {
    return session.keep("events", new Events(log).of(log.entries()).relation(session));
  }

  private List<String> lines(Sql query) {
    return session.list(query, row -> row.getString(1));
  }

  private Example add(String file, List<Row> given, @Nullable LoadPart load, long batches) {
    long first = LedgerEntry.nextId(entries);
    long input = first + batches - 1;
    Set<InputStats.Trait> traits = EnumSet.noneOf(InputStats.Trait.class);
    List<String> unavailable = List.of();
    for (Row row : given) {
      boolean leftOut = UNAVAILABLE.equals(row.note());
      unavailable = leftOut ? List.of("note") : unavailable;
      if (row.oldId() != null) {
        traits.add(InputStats.Trait.BEFORE_IMAGES);
      }
      if (row.op().equals("truncate")) {
        traits.add(InputStats.Trait.TRUNCATES);
      }
      if (row.op().equals("tombstone")) {
        traits.add(InputStats.Trait.TOMBSTONES);
      }
      fromServers |= row.server() != null;
      rows.add(
          Sql.of(
              "(%s, %s, %s, %s, make_timestamptz(%s), %s, %s, %s, %s, %s, %s, %s)",
              number(row.id()),
              literal(row.name()),
              literal(leftOut ? null : row.note()),
              literal(row.op()),
              number(row.hour() * HOUR),
              literal(row.sequence()),
              number(input),
              number(rows.size() + 1),
              leftOut ? Sql.of("['note']") : Sql.NULL,
              row.oldId() == null ? Sql.NULL : Sql.of("MAP {'id': '%s'}", number(row.oldId())),
              literal(row.server()),
              Sql.bool(row.snapshot())));
    }
    LongSummaryStatistics times =
        given.stream().mapToLong(row -> row.hour() * HOUR).summaryStatistics();
    long earliest = times.getMin();
    long last = times.getMax();
    entries.add(
        new LedgerEntry(
            first,
            input,
            ATTEMPT,
            new Origin(file, earliest, new Origin.Stamp(0, earliest, ""), "", List.of(), List.of()),
            new InputStats(
                given.size(),
                0,
                0,
                true,
                earliest,
                earliest,
                last,
                last,
                null,
                unavailable,
                traits),
            load,
            null,
            null));
    return this;
  }

  private TableLog log() {
    JsonNode tree = Json.read(settings.replace('\'', '"'), JsonNode.class);
    ChangelogMarker marker =
        new ChangelogMarker(
            1,
            ATTEMPT,
            SCHEMA,
            tree,
            Map.of(),
            fromServers,
            false,
            false,
            null,
            0,
            null,
            null,
            null,
            List.of());
    TableSettings table = marker.tableSettings();
    List<StoredField> fields =
        Changelog.layout(marker, table).fields().stream()
            .map(field -> stored(field.name(), field.type()))
            .toList();
    List<String> names =
        List.of(
            "id",
            "name",
            "note",
            "_op",
            "_changed_at",
            "_sequence",
            "_input",
            "_row",
            "_unavailable",
            "_before",
            "_server",
            "_snapshot");
    FileShape shape =
        new FileShape(
            fields,
            List.of(),
            table.layout(Output.CHANGELOG).storage(),
            FileShape.Partitioning.by(List.of()));
    List<NewFile> files =
        new ParquetWriter(session, shape)
            .rows(
                Sql.of(
                    "FROM (VALUES %s) logged(%s)",
                    Sql.list(rows), Sql.list(names, Sql::identifier)),
                names);
    return TableLog.of(
        new TableName("shop", "people"),
        marker,
        table,
        new Changelog(marker, fields, null).with(files, 1),
        List.copyOf(entries),
        Retractions.NONE,
        inputs -> {
          throw new AssertionError("No example has rejects");
        },
        RepeatIndex.none());
  }

  private StoredField stored(String name, Type type) {
    int id = ++fieldIds;
    List<String> children =
        type instanceof Type.MapOf
            ? List.of("key", "value")
            : type instanceof Type.ListOf ? List.of("element") : List.of();
    return new StoredField(
        id, name, type, children.stream().map(child -> stored(child, Type.Scalar.STRING)).toList());
  }
}

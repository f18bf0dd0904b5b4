package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.Rejects;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes a batch's changelog rows and rejects, and accounts for every row that was read. */
final class BatchWriter {
  private static final List<AddedColumn> SUMMED_UP =
      List.of(
          AddedColumn.INPUT,
          AddedColumn.OP,
          AddedColumn.CHANGED_AT,
          AddedColumn.SEQUENCE,
          AddedColumn.UNAVAILABLE,
          AddedColumn.BEFORE,
          AddedColumn.SNAPSHOT,
          AddedColumn.PATCH);

  private record InputLabel(long id, String file, long time) implements Serializable {}

  private final Session session;
  private final ChangelogMarker state;
  private final Write write;
  private final Delivery delivery;
  private final InputTimes times;

  /** By input, how many rejects were left out because their keys have been erased. */
  private final Map<Long, Long> erasedRejects = new HashMap<>();

  BatchWriter(
      Session session, ChangelogMarker state, Write write, Delivery delivery, InputTimes times) {
    this.session = session;
    this.state = state;
    this.write = write;
    this.delivery = delivery;
    this.times = times;
  }

  /** Takes rows as {@link TypedSlice#rows} gives them, and their {@link TypedSlice#maps}. */
  List<NewFile> changelog(Rows rows, Set<AddedColumn> maps, Map<Long, LoadPart> parts) {
    Map<AddedColumn, Sql> added = new EnumMap<>(AddedColumn.class);
    added.put(AddedColumn.OP, Sql.of("op"));
    added.put(AddedColumn.CHANGED_AT, Sql.of("make_timestamptz(coalesce(stamp, input_time))"));
    added.put(AddedColumn.SEQUENCE, Sql.of("seq"));
    boolean fromKafka = delivery.inputs().get(delivery.inputs().size() - 1).origin().fromKafka();
    added.put(
        AddedColumn.SOURCE_FILE, asLogged(Sql.of("file"), fromKafka ? Sql.NULL : Sql.of("file")));
    added.put(AddedColumn.ROW, asLogged(Sql.of("row_no"), Sql.of("row_no")));
    added.put(AddedColumn.INPUT, asLogged(Sql.of("input"), Sql.of("input")));
    added.put(AddedColumn.BATCH, asLogged(Sql.of("batch"), Sql.number(state.attempt().batch())));
    added.put(
        AddedColumn.INGESTED_AT,
        asLogged(Sql.of("ingested_at"), Sql.of("make_timestamptz(%s)", Sql.number(Micros.now()))));
    maps.forEach(map -> added.put(map, TypedSlice.valueOf(map)));
    if (state.events() && delivery.rows().slices().stream().anyMatch(Slice::isEvents)) {
      added.put(AddedColumn.TOPIC, Sql.of("event.topic"));
      added.put(AddedColumn.TOPIC_PARTITION, Sql.of("event.partition"));
      added.put(AddedColumn.OFFSET, Sql.of("event['offset']"));
      added.put(AddedColumn.CAPTURED_AT, Sql.of("event.captured_at"));
      added.put(AddedColumn.PUBLISHED_AT, Sql.of("event.published_at"));
      added.put(AddedColumn.SERVER, Sql.of("event.server"));
      added.put(AddedColumn.SNAPSHOT, Sql.of("event.snapshot"));
      added.put(AddedColumn.PATCH, Sql.of("event.patch"));
    }
    long read = delivery.rows().rowsRead().values().stream().mapToLong(Long::longValue).sum();
    return Changelog.write(
        session,
        write.shape().withRowGroupPerCore(session, read),
        state,
        added,
        withInputs(rows, parts));
  }

  /** A row that is logged again keeps what it says of its arrival. */
  private Sql asLogged(Sql member, Sql ifNew) {
    return delivery.replayed() == null
        ? ifNew
        : Sql.of("CASE WHEN logged IS NULL THEN %s ELSE logged.%s END", ifNew, member);
  }

  /** Takes each slice's rejects, and the step that leaves out those of erased keys. */
  List<Rows> rejects(TableName table, List<Rows> rejected, Rows.Step kept, Remarks remarks) {
    if (!times.hasRejects()) {
      return List.of();
    }
    List<Rows> all = new ArrayList<>(rejected);
    all.add(delivery.rows().allMalformed());
    Rows staged =
        Rejects.stage(
            session, table, state.attempt(), withInputs(Rows.union(all), Map.of()).map(kept));
    if (state.erasures()) {
      noteErasedRejects(staged, remarks);
    }
    // Reasons that differ only in the value that they quote are one kind of problem.
    Relation kinds =
        TaskRunner.of(session)
            .gather(
                "reasons",
                staged,
                (task, some) ->
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT regexp_replace(reason, '(?s)''.*''', '') AS kind, count(*) AS n,
                             min({'input': input, 'row': "row"}) AS place,
                                   arg_min(coalesce(message.topic || ' offset ' || message['offset'],
                                     file || ' row ' || "row") || ': ' || reason, (input, "row")) AS example
                            FROM %s GROUP BY kind ORDER BY n DESC LIMIT 1000\
                            """,
                            some),
                        "kind",
                        "n",
                        "place",
                        "example"));
    session.forEach(
        Sql.of(
            """
            SELECT sum(n)::BIGINT, arg_min(example, place) FROM %s GROUP BY kind ORDER BY 1 DESC, 2 LIMIT 20\
            """,
            kinds),
        row ->
            remarks.note(
                "%s %s%s."
                    .formatted(
                        remarks.verb("Rejected", "reject"),
                        row.getLong(1) == 1 ? "" : row.getLong(1) + " rows like ",
                        row.getString(2))));
    return List.of(staged);
  }

  private void noteErasedRejects(Rows staged, Remarks remarks) {
    delivery
        .inputs()
        .forEach(input -> erasedRejects.put(input.id(), times.stats(input).rejected()));
    session.forEach(
        TaskRunner.of(session)
            .gather("counting", staged, (task, some) -> some.countedBy("input"))
            .query(),
        row -> erasedRejects.merge(row.getLong(1), -row.getLong(2), Long::sum));
    long rows = erasedRejects.values().stream().mapToLong(Long::longValue).sum();
    if (rows > 0) {
      remarks.note(
          "Besides the rows counted here, %s %s of erased keys."
              .formatted(
                  remarks.isDryRun() ? "would drop" : "dropped", Words.count(rows, "bad row")));
    }
  }

  /** The entries of the loads' parts, as far as they are known before any row is written. */
  List<LedgerEntry> expectedLoads(Map<Long, LoadPart> parts, Map<Long, Long> erased) {
    List<LedgerEntry> entries = new ArrayList<>();
    for (Input input : delivery.inputs()) {
      if (parts.containsKey(input.id())) {
        CheckedRowStats rows = times.stats(input);
        long time = timeOf(input, parts);
        InputStats contents =
            new InputStats(
                read(input, erased) - rows.rejected(),
                rows.rejected(),
                rows.rejectedWithoutKey(),
                times.isDated(input),
                time,
                requireNonNullElse(rows.earliest(), time),
                requireNonNullElse(rows.newest(), time),
                times.end(input),
                null,
                List.of(),
                Set.of());
        entries.add(entry(input, input.id(), contents, parts));
      }
    }
    return entries;
  }

  /** The ledger's entries, from what the files really hold and the rows that they repeat. */
  List<LedgerEntry> entries(
      Changelog changelog,
      Map<Long, LoadPart> parts,
      Map<Long, InputStats> repeated,
      Map<Long, Long> erased,
      Set<AddedColumn> maps) {
    TreeMap<Long, Input> inputs = new TreeMap<>();
    delivery.inputs().forEach(input -> inputs.put(input.id(), input));
    // An entry that sums up several batches keeps their ids when it is logged again.
    List<LedgerEntry> old = delivery.replayed() == null ? List.of() : delivery.replayed().entries();
    Map<Long, Long> lastIds = old.stream().collect(toMap(LedgerEntry::id, LedgerEntry::lastId));
    InputIds ids =
        inputs.isEmpty()
            ? InputIds.NONE
            : new InputIds(
                List.of(
                    new InputIds.Range(
                        inputs.firstKey(),
                        lastIds.getOrDefault(inputs.lastKey(), inputs.lastKey()))));
    Map<Long, InputStats> contents = new HashMap<>(repeated);
    // Even a column that is all NULL costs time to sum up, so those that must be are left out.
    boolean events = delivery.rows().slices().stream().anyMatch(Slice::isEvents);
    Function<Sql, Sql> ofEvents =
        condition -> events ? Sql.of("bool_or(%s)", condition) : Sql.FALSE;
    Sql namesOld =
        maps.contains(AddedColumn.BEFORE) ? Sql.of("bool_or(_before IS NOT NULL)") : Sql.FALSE;
    Sql gaps =
        maps.contains(AddedColumn.UNAVAILABLE)
            ? Sql.of("flatten(list(DISTINCT _unavailable) FILTER (_unavailable IS NOT NULL))")
            : Sql.of("NULL::VARCHAR[]");
    Sql sequence = Sql.of("_sequence");
    Sql greatest =
        events || !state.tableSettings().capture().sequence().isEmpty()
            ? Sequences.greatest(sequence, Sql.of("layout"))
            : Sql.of("NULL::VARCHAR");
    // Loads seldom have sequences, so grouping by layouts would only slow them.
    Sql layout =
        delivery.inputs().stream().allMatch(input -> input.load() != null)
            ? Sql.of("NULL::BIGINT")
            : Sequences.layout(sequence);
    Sql patches = ofEvents.apply(Sql.of("_patch IS NOT NULL"));
    Sql tombstones = ofEvents.apply(Sql.of("_op = 'tombstone'"));
    Sql unpaired =
        maps.contains(AddedColumn.UNAVAILABLE)
            ? ofEvents.apply(Changelog.isUnpairedInsert())
            : Sql.FALSE;
    Sql truncates = ofEvents.apply(Sql.of("_op = 'truncate'"));
    Sql snapshots = ofEvents.apply(Sql.of("_snapshot"));
    Relation sums =
        TaskRunner.of(session)
            .gather(
                "summing up",
                changelog.scan(ids, List.of(), SUMMED_UP),
                (task, some) ->
                    some.with(SelectList.of().with("layout", layout))
                        .groupedBy(
                            List.of("_input", "layout"),
                            SelectList.of()
                                .with("n", Sql.of("count(*)"))
                                .with("earliest", Sql.of("min(_changed_at)"))
                                .with("latest", Sql.of("max(_changed_at)"))
                                .with("seq", greatest)
                                .with("gaps", gaps)
                                .with("old", namesOld)
                                .with("patches", patches)
                                .with("tombstones", tombstones)
                                .with("truncates", truncates)
                                .with("unpaired", unpaired)
                                .with("snapshots", snapshots)));
    session.forEach(
        Sql.of(
            """
            SELECT _input, sum(n)::BIGINT, epoch_us(min(earliest)), epoch_us(max(latest)), max(seq),
              to_json(list_sort(list_distinct(flatten(list(gaps))))),
                   bool_or(old OR unpaired), bool_or(patches), bool_or(tombstones), bool_or(truncates), bool_or(unpaired), bool_or(snapshots)
            FROM %s GROUP BY _input\
            """,
            sums),
        row -> {
          Input input = requireNonNull(inputs.floorEntry(row.getLong(1))).getValue();
          List<String> unavailable =
              List.of(Json.read(requireNonNullElse(row.getString(6), "[]"), String[].class));
          Set<InputStats.Trait> traits = EnumSet.noneOf(InputStats.Trait.class);
          int column = 7;
          for (InputStats.Trait trait :
              List.of(
                  InputStats.Trait.BEFORE_IMAGES,
                  InputStats.Trait.PATCHES,
                  InputStats.Trait.TOMBSTONES,
                  InputStats.Trait.TRUNCATES,
                  InputStats.Trait.UNPAIRED_INSERTS,
                  InputStats.Trait.SNAPSHOT_ROWS)) {
            if (row.getBoolean(column++)) {
              traits.add(trait);
            }
          }
          contents.merge(
              input.id(),
              new InputStats(
                  row.getLong(2),
                  0,
                  0,
                  times.isDated(input),
                  timeOf(input, parts),
                  row.getLong(3),
                  row.getLong(4),
                  times.end(input),
                  row.getString(5),
                  unavailable,
                  traits),
              InputStats::plus);
        });
    return delivery.inputs().stream()
        .map(
            input ->
                entry(
                    input,
                    lastIds.getOrDefault(input.id(), input.id()),
                    accounted(
                        input, contents.get(input.id()), timeOf(input, parts), read(input, erased)),
                    parts))
        .toList();
  }

  private LedgerEntry entry(
      Input input, long lastId, InputStats contents, Map<Long, LoadPart> parts) {
    return new LedgerEntry(
        input.id(),
        lastId,
        state.attempt(),
        input.origin(),
        contents,
        parts.get(input.id()),
        input.snapshot(),
        input.retries() == null ? null : input.retries().id());
  }

  private long read(Input input, Map<Long, Long> erased) {
    return delivery.rows().rowsRead().getOrDefault(input.id(), 0L)
        - erased.getOrDefault(input.id(), 0L);
  }

  private InputStats accounted(Input input, @Nullable InputStats logged, long time, long read) {
    CheckedRowStats rowStats = times.stats(input);
    InputStats contents =
        logged != null
            ? logged.counting(logged.logged(), rowStats.rejected(), rowStats.rejectedWithoutKey())
            : new InputStats(
                0,
                rowStats.rejected(),
                rowStats.rejectedWithoutKey(),
                times.isDated(input),
                time,
                0,
                0,
                0,
                null,
                List.of(),
                Set.of());
    if (read != contents.logged() + contents.rejected()) {
      throw UnreadableInput.all(
          List.of(input),
          "it should hold %d rows, but %d came out of it. Replace it"
              .formatted(read, contents.logged() + contents.rejected()));
    }
    long rejected = contents.rejected() - erasedRejects.getOrDefault(input.id(), 0L);
    return contents.counting(
        contents.logged(), rejected, Math.min(rejected, contents.rejectedWithoutKey()));
  }

  private Rows withInputs(Rows rows, Map<Long, LoadPart> parts) {
    List<InputLabel> inputs =
        delivery.inputs().stream()
            .map(input -> new InputLabel(input.id(), input.origin().path(), timeOf(input, parts)))
            .toList();
    return rows.map(
        (task, some) ->
            Relation.ofQuery(
                Sql.of(
                    "FROM %s JOIN %s USING (input)",
                    some,
                    task.once(
                        inputs,
                        () ->
                            task.keep(
                                "inputs",
                                Sql.of("input BIGINT, file VARCHAR, input_time BIGINT"),
                                inputs,
                                (row, input) ->
                                    row.append(input.id).append(input.file).append(input.time)))),
                SelectList.of(some.columns()).and("file", "input_time").names()));
  }

  private long timeOf(Input input, Map<Long, LoadPart> parts) {
    LoadPart part = parts.get(input.id());
    return part == null ? times.ofChanges(input) : part.time();
  }
}

package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.WrittenJson;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.PlainPage;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.json.ByName;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.spool.EventTypeInference.Members;
import dev.varve.internal.pipeline.source.events.spool.EventTypeInference.Target;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputStats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decoded events that have the same fields, as a Parquet file in scratch space for each chunk. They
 * become a slice.
 */
final class EventFiles {
  /**
   * @param spelt the positions of the decimals whose values are spelt in several ways. The slice
   *     has them as text, for the changelog to keep each spelling
   */
  record Fields(List<Field> fields, Set<Integer> spelt) {}

  /** Where the values of one name can go. */
  private record Family(
      List<Target> targets, List<SpooledField> fields, List<@Nullable SpooledField> written) {
    void add(int row, @Nullable Object value, boolean hasSchema) {
      int chosen = Members.choose(targets, value);
      if (chosen >= 0) {
        Target target = targets.get(chosen);
        fields.get(chosen).add(row, target.take(value), target.members());
        SpooledField json = written.get(chosen);
        if (json != null
            && !hasSchema
            && !(value instanceof Double number && Values.isSpeltAlikeInSql(number))) {
          json.add(row, value);
        }
      }
    }

    void add(int row, PlainRow values, int position) {
      if (fields.size() != 1 || !fields.get(0).addIfPlain(row, values, position)) {
        add(row, values.valueAt(position), false);
      }
    }
  }

  private final Fields fields;
  private final Scratch scratch;
  private final Map<Path, Integer> rowsByFile = new LinkedHashMap<>();
  private final Set<Long> inputs = new TreeSet<>();
  private final Map<Integer, InputField> beforeText = new HashMap<>();
  private boolean hasWholeRows;

  /** The events' own fields, after those of their capture. */
  private final List<SpooledField> all = new ArrayList<>();

  private final SpooledField input = capture(Scalar.LONG);
  private final SpooledField rowNumber = capture(Scalar.LONG);
  private final SpooledField op = capture(Scalar.STRING);
  private final SpooledField stamp = capture(Scalar.LONG);
  private final SpooledField sequence = capture(Scalar.STRING);
  private final SpooledField server = capture(Scalar.STRING);
  private final SpooledField snapshot = capture(Scalar.BOOLEAN);
  private final SpooledField topic = capture(Scalar.STRING);
  private final SpooledField partition = capture(Scalar.INT);
  private final SpooledField offset = capture(Scalar.LONG);
  private final SpooledField captured = capture(Scalar.LONG);
  private final SpooledField published = capture(Scalar.LONG);
  private final SpooledField unavailable = capture(new Type.ListOf(Scalar.STRING));
  private final SpooledField old = capture(Type.MapOf.OF_TEXT);
  private final SpooledField patch = capture(Scalar.STRING);
  private final SpooledField raw = capture(Scalar.STRING);
  private final SpooledField problem = capture(Scalar.STRING);

  /** For each field that needs it, by name, the {@link WrittenJson} of its values. */
  private final Map<String, SpooledField> written = new LinkedHashMap<>();

  private final List<SpooledField> own = new ArrayList<>();

  EventFiles(Fields fields, Scratch scratch) {
    this.fields = fields;
    this.scratch = scratch;
    fields.fields().stream()
        .filter(field -> WrittenJson.isKeptFor(field.type()))
        .forEach(field -> written.put(field.name(), capture(Scalar.STRING)));
    for (Field field : fields.fields()) {
      own.add(
          new SpooledField(all.size() + own.size(), field, fields.spelt().contains(own.size())));
    }
    all.addAll(own);
  }

  private SpooledField capture(Type type) {
    SpooledField field = new SpooledField(all.size(), new Field("", type), false);
    all.add(field);
    return field;
  }

  void append(List<EventChunk.Row> rows, Members members) {
    IdentityHashMap<Target, SpooledField> byTarget = new IdentityHashMap<>();
    members.targets().forEach(target -> byTarget.put(target, own.get(byTarget.size())));
    ByName<Family> families =
        new ByName<>(
            name ->
                new Family(
                    members.family(name),
                    members.family(name).stream().map(byTarget::get).toList(),
                    members.family(name).stream()
                        .<@Nullable SpooledField>map(target -> written.get(target.field().name()))
                        .toList()));
    for (int i = 0; i < rows.size(); i++) {
      int row = i;
      Event event = rows.get(row).event();
      addCapture(row, rows.get(row));
      if (event.row() instanceof PlainRow values) {
        List<Family> ofMembers = families.getAll(values.names());
        for (int member = 0; member < ofMembers.size(); member++) {
          ofMembers.get(member).add(row, values, member);
        }
      } else {
        event
            .row()
            .forEach((name, value) -> families.get(name).add(row, value, event.schema() != null));
      }
      inputs.add(rows.get(row).input());
      hasWholeRows |= event.schema() != null && !event.removes() && !event.isCompressed();
    }
    Path file = scratch.next(".parquet");
    try {
      PlainPage.write(
          all.stream().flatMap(field -> field.pages().stream()).toList(), rows.size(), file);
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
    all.forEach(SpooledField::endPart);
    rowsByFile.put(file, rows.size());
  }

  /** Notes what the values of a field of text were in one more chunk. */
  void madeText(int field, InputField values) {
    beforeText.merge(field, values, InputField::plus);
  }

  /** Input ids in the files are counted from {@code base}. */
  Slice slice(long base, Map<Long, Input> byId, RowSizes sizes) {
    rowsByFile.forEach((file, rows) -> sizes.addPlain(file, rows, all.size()));
    SelectList columns =
        SelectList.of()
            .with("input", Sql.of("%s + %s", input.value(), Sql.number(base)))
            .with("row_no", rowNumber.value());
    List<Field> given = new ArrayList<>(fields.fields());
    Map<Integer, Type> readAs = new HashMap<>();
    List<ScannedField> scanned = own.stream().map(SpooledField::scanned).toList();
    for (int i = 0; i < own.size(); i++) {
      if (fields.spelt().contains(i)) {
        readAs.put(i, given.get(i).type());
        given.set(i, new Field(given.get(i).name(), Scalar.STRING));
        columns.with(Slice.alias(i), scanned.get(i).asText()).and(Sql.names(own.get(i).columns()));
      } else {
        columns.with(Slice.alias(i), own.get(i).value());
      }
    }
    columns
        .with("event_op", op.value())
        .with("event_stamp", stamp.value())
        .with("event_seq", sequence.value())
        .with("event_unavailable", unavailable.value())
        .with("event_old", old.value())
        .with("event_written", writtenJson())
        .with("event", describedEvent())
        .with("event_problem", problem.value())
        .with("event_raw", raw.value());
    Sql rows =
        Sql.of(
            "SELECT %s FROM read_parquet(%s, hive_partitioning = false)",
            columns, Sql.files(rowsByFile.keySet()));
    return new Slice(
        Rows.in(Relation.ofQuery(rows, columns.names())),
        given,
        hasWholeRows ? Slice.Form.EVENTS : Slice.Form.SPARSE_EVENTS,
        readAs,
        Sql.of("event_raw"),
        RawLayout.EVENT,
        inputs.stream().map(id -> requireNonNull(byId.get(id + base))).toList(),
        problem.columns().isEmpty() ? List.of() : List.of(Sql.of("event_problem")),
        Map.copyOf(beforeText),
        scanned,
        lacking());
  }

  private Set<AddedColumn> lacking() {
    Set<AddedColumn> lacking = EnumSet.noneOf(AddedColumn.class);
    if (old.columns().isEmpty()) {
      lacking.add(AddedColumn.BEFORE);
    }
    if (unavailable.columns().isEmpty()) {
      lacking.add(AddedColumn.UNAVAILABLE);
    }
    if (written.values().stream().allMatch(json -> json.columns().isEmpty())) {
      lacking.add(AddedColumn.AS_WRITTEN);
    }
    return lacking;
  }

  private Sql writtenJson() {
    Map<String, Sql> json = new LinkedHashMap<>();
    written.forEach((name, field) -> json.put(name, field.value()));
    return WrittenJson.map(json);
  }

  private Sql describedEvent() {
    return SqlTemplate.of(
            """
            {'topic': ${topic}, 'partition': ${partition}, 'offset': ${offset},
             'captured_at': make_timestamptz(${captured}), 'published_at': make_timestamptz(${published}),
             'server': ${server}, 'snapshot': ${snapshot}, 'patch': ${patch}}\
            """)
        .with("topic", topic.value())
        .with("partition", partition.value())
        .with("offset", offset.value())
        .with("captured", captured.value())
        .with("published", published.value())
        .with("server", server.value())
        .with("snapshot", snapshot.value())
        .with("patch", patch.value())
        .sql();
  }

  private void addCapture(int row, EventChunk.Row given) {
    Event event = given.event();
    SourcePosition position = event.position();
    MessageLocation place = given.place();
    input.add(row, given.input());
    rowNumber.add(row, given.number());
    op.add(row, event.op());
    server.add(row, position.server());
    snapshot.add(row, position.snapshot() != SourcePosition.Snapshot.NO);
    stamp.add(row, position.time() == null ? place.publishedAt() : position.time());
    captured.add(row, position.capturedAt());
    published.add(row, place.publishedAt());
    sequence.add(row, position.sequence());
    raw.add(row, withoutLoneSurrogates(given.raw()));
    problem.add(row, withoutLoneSurrogates(given.problem()));
    patch.add(
        row,
        event.patchesDocument()
            ? withoutLoneSurrogates(StoredJson.write(requireNonNull(event.patch())))
            : null);
    if (place.topic() != null) {
      topic.add(row, place.topic());
      partition.add(row, place.partition());
      offset.add(row, place.offset());
    }
    if (event.isCompressed()) {
      List<String> marks = new ArrayList<>(List.of(InputStats.ALL_OMITTED));
      event
          .row()
          .forEach(
              (name, value) -> {
                if (ValueKinds.isNothing(value) && !Values.UNAVAILABLE.equals(value)) {
                  marks.add(InputStats.SET_TO_NULL + Names.fold(name));
                }
              });
      unavailable.add(row, marks);
    } else if (event.row().containsValue(Values.UNAVAILABLE)) {
      unavailable.add(
          row,
          event.row().keySet().stream()
              .filter(name -> Values.UNAVAILABLE.equals(event.row().get(name)))
              .toList());
    }
    if (!event.oldKey().isEmpty()) {
      Map<String, String> texts = new LinkedHashMap<>();
      event
          .oldKey()
          .forEach(
              (name, value) -> {
                if (value != null && !ValueKinds.isNothing(value)) {
                  texts.put(name, Values.text(value));
                }
              });
      old.add(row, texts);
    }
  }

  /** UTF-8 cannot hold them. They can only have come from escapes in JSON, so they become those. */
  private static @Nullable String withoutLoneSurrogates(@Nullable String json) {
    return json == null || Values.isUnicode(json)
        ? json
        : json.codePoints()
            .mapToObj(
                c ->
                    Character.getType(c) == Character.SURROGATE
                        ? "\\u%04x".formatted(c)
                        : Character.toString(c))
            .collect(joining());
  }
}

package dev.varve.internal.pipeline.source.events.spool;

import static dev.varve.internal.config.FieldRule.OVERFLOW;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.ColumnSettings.OnConflict;
import dev.varve.internal.config.From;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.MongoChange;
import dev.varve.internal.pipeline.source.events.json.ByName;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import dev.varve.internal.state.ledger.InputField;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some thousands of events, held in memory until their fields' types can be decided together. */
final class EventChunk {
  /** A document table with more top-level fields than this keeps the rest in one JSON column. */
  static final int MAX_DOCUMENT_COLUMNS = 500;

  /** So far past the limit, counting the columns exactly could itself fill the heap. */
  private static final int HOPELESS_COLUMNS = 10 * Schema.MAX_COLUMNS;

  /**
   * An event on its way to the spool.
   *
   * @param raw is kept only if it may still be rejected
   * @param problem why it is to be
   */
  record Row(
      long input,
      long number,
      Event event,
      MessageLocation place,
      @Nullable String raw,
      @Nullable String problem) {
    Row(long input, long number, Event event, MessageLocation place, @Nullable String raw) {
      this(input, number, event, place, raw, null);
    }

    Row with(Event other) {
      return new Row(input, number, other, place, raw, problem);
    }

    Row rejected(String reason) {
      return new Row(input, number, event, place, raw, reason);
    }
  }

  private final List<Row> rows;
  private final ValueKinds valueKinds = new ValueKinds();
  private final ByName<ValueKinds> columns = new ByName<>(valueKinds::member);
  private final EventTypeInference.Members members;

  /**
   * @param known the table's columns, with those of earlier chunks
   */
  EventChunk(
      List<Row> given,
      List<Field> known,
      Renames renames,
      TableSettings settings,
      Consumer<String> notes) {
    boolean documents = given.stream().anyMatch(row -> row.event().document());
    Set<String> knownNames = known.stream().map(field -> Names.fold(field.name())).collect(toSet());
    List<Row> laidOut =
        given.stream().anyMatch(row -> row.event().patchesDocument())
            ? laidOut(given, new Patches(known, renames))
            : given;
    UnaryOperator<String> rename =
        renames.names().isEmpty() ? UnaryOperator.identity() : renames::column;
    Set<String> kept =
        documents
            ? keptColumns(laidOut, knownNames, rename, new SourceColumns(settings, renames))
            : null;
    if (kept != null) {
      notes.accept(
          "The documents have more than %d distinct fields. The rarer ones are in the JSON column '%s'."
              .formatted(MAX_DOCUMENT_COLUMNS, OVERFLOW));
    }
    rows =
        kept == null && renames.names().isEmpty()
            ? laidOut
            : laidOut.stream().map(row -> row.with(renamed(row.event(), rename, kept))).toList();
    rows.forEach(row -> count(row.event()));
    List<Field> settled =
        kept == null
            ? known
            : Stream.concat(Stream.of(new Field(OVERFLOW, Type.Scalar.STRING)), known.stream())
                .toList();
    OnConflict policy =
        requireNonNullElse(
            settings.columns().onConflict(), documents ? OnConflict.SPLIT : OnConflict.TEXT);
    members =
        new EventTypeInference(settings.columns(), policy, notes).columns(valueKinds, settled);
  }

  List<Row> rows() {
    return rows;
  }

  EventTypeInference.Members members() {
    return members;
  }

  /**
   * Whether a column's values must be spooled as text, for the changelog to keep their spelling.
   */
  boolean mixesSpellings(EventTypeInference.Target target) {
    return target.field().type() instanceof Type.Decimal
        && valueKinds.member(target.source()).mixesSpellings();
  }

  /** What a column's values were, if it is text. One that has siblings gets only text. */
  Optional<InputField> beforeText(EventTypeInference.Target target) {
    return target.field().type() == Type.Scalar.STRING
            && members.family(target.source()).size() == 1
        ? Optional.of(valueKinds.member(target.source()).beforeText())
        : Optional.empty();
  }

  private void count(Event event) {
    if (event.row().size() + valueKinds.members().size() > HOPELESS_COLUMNS) {
      throw VarveException.failed(
          "The table would have more columns than the limit of %d.", Schema.MAX_COLUMNS);
    }
    ConnectSchema schema = event.schema();
    if (schema == null && event.row() instanceof PlainRow row) {
      List<ValueKinds> kinds = columns.getAll(row.names());
      for (int i = 0; i < kinds.size(); i++) {
        kinds.get(i).add(row, i);
      }
      return;
    }
    event
        .row()
        .forEach((name, value) -> count(name, value, schema == null ? null : schema.field(name)));
  }

  private void count(String name, @Nullable Object value, @Nullable ConnectSchema field) {
    Type type = field == null ? null : field.type();
    ValueKinds column = columns.get(name);
    if (type != null) {
      column.addTyped(type);
    }
    // A value can outgrow its schema's type, as nanoseconds or extra digits do.
    if (type == null || (value != null && !fits(value, type))) {
      column.add(value);
    }
  }

  private static boolean fits(Object value, Type type) {
    if (type.isNested()) {
      return !(value instanceof String);
    }
    if (value instanceof BigDecimal number && type instanceof Type.Decimal decimal) {
      return number.scale() <= decimal.scale()
          && number.precision() - number.scale() <= decimal.wholeDigits();
    }
    return Values.UNAVAILABLE.equals(value) || Values.typeOf(value).equals(type);
  }

  /**
   * The folded names that get columns; null if all do. Once there is an overflow, no new one does.
   */
  private static @Nullable Set<String> keptColumns(
      List<Row> rows, Set<String> known, UnaryOperator<String> rename, SourceColumns source) {
    Map<String, Long> newcomers = new LinkedHashMap<>();
    rows.forEach(
        row ->
            row.event().row().keySet().stream()
                .map(name -> Names.fold(ValueKinds.columnName(rename.apply(name))))
                .filter(name -> !known.contains(name))
                .forEach(name -> newcomers.merge(name, 1L, Long::sum)));
    boolean overflowed = known.contains(OVERFLOW);
    if (!overflowed && known.size() + newcomers.size() <= MAX_DOCUMENT_COLUMNS) {
      return null;
    }
    Set<String> kept = new HashSet<>(known);
    kept.add(MongoChange.ID);
    kept.add(From.SHARD);
    // A name that few documents have is likely to be data.
    newcomers.entrySet().stream()
        .filter(name -> !overflowed && name.getValue() * 10 > rows.size())
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(Math.max(0, MAX_DOCUMENT_COLUMNS - known.size()))
        .forEach(name -> kept.add(name.getKey()));
    newcomers.keySet().stream().filter(source::isNamed).forEach(kept::add);
    kept.remove(OVERFLOW);
    return kept;
  }

  private static Event renamed(
      Event event, UnaryOperator<String> rename, @Nullable Set<String> kept) {
    Function<String, List<String>> place =
        field ->
            kept == null || kept.contains(Names.fold(ValueKinds.columnName(rename.apply(field))))
                ? List.of(rename.apply(field))
                : List.of(OVERFLOW, field);
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    Map<String, @Nullable Object> overflow = new LinkedHashMap<>();
    event
        .row()
        .forEach(
            (field, value) ->
                (place.apply(field).size() == 1 ? row : overflow)
                    .put(place.apply(field).size() == 1 ? rename.apply(field) : field, value));
    if (!overflow.isEmpty()) {
      row.put(OVERFLOW, overflow);
    }
    UnaryOperator<List<String>> move =
        path ->
            path.isEmpty()
                ? path
                : Stream.concat(place.apply(path.get(0)).stream(), path.stream().skip(1)).toList();
    List<Patch.Step> patch =
        event.patch() == null
            ? null
            : event.patch().stream()
                .map(step -> step.at(move.apply(step.path()), move.apply(step.from())))
                .toList();
    return new Event(
        event.op(),
        event.position(),
        row,
        event.schema() == null ? null : event.schema().renamed(rename),
        event.keyNames(),
        event.oldKey(),
        patch,
        event.document());
  }

  private static List<Row> laidOut(List<Row> given, Patches patches) {
    List<Row> rows = new ArrayList<>(given.size());
    given.forEach(row -> rows.add(patches.layOut(row)));
    return rows;
  }
}

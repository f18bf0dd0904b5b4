package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.WrittenJson;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputPart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * SQL that gives a changelog row's values back as its input had them. It is over the changelog's
 * {@linkplain Changelog#bySlot slots}, since each value is exact only in the type that it was
 * logged in, and over {@code own_time}, {@code stamped} and {@code formatted}, which describe the
 * row's input.
 */
final class LoggedValues {
  private final TableLog log;
  private final Schema schema;
  private final Renames renames;
  private final CaptureSettings capture;
  private final Map<Field, Sql> slots = new HashMap<>();

  /** Whether the row was retracted when it was last logged, and so has all its fields as text. */
  private final Sql keptAsText;

  LoggedValues(TableLog log) {
    this.log = log;
    this.schema = log.schema();
    this.renames = schema.renames();
    this.capture = log.settings().capture();
    schema.slots().forEach(slot -> slots.put(slot, Schema.alias(slots.size())));
    this.keptAsText = InputPart.contain(keptAsText(log), Changelog.PLACE);
  }

  /** The parts that were retracted when the changelog was last written. */
  static List<InputPart> keptAsText(TableLog log) {
    return log.retractions().upTo(log.state().replayedIn()).ofRows();
  }

  /** A field's values in a type, which is string for their text. */
  Sql of(String name, Type type, InputFields input) {
    Type renamed = renames.apply(renames.column(name), type);
    if (type == Scalar.UNKNOWN) {
      return Conversion.nullOf(type);
    }
    List<Column> family = family(name, input);
    List<Sql> sources = new ArrayList<>();
    Stream.concat(
            Stream.of(name, renames.column(name)),
            family.stream().flatMap(column -> column.allNames().stream()))
        .distinct()
        .forEach(
            spelt -> sources.add(fromText(name, asWritten(spelt, type, input), type, renamed)));
    List<Sql> logged = new ArrayList<>();
    for (Field slot : family.stream().flatMap(column -> column.slots().stream()).toList()) {
      Sql stored = requireNonNull(slots.get(slot));
      logged.add(
          slot.type() == Scalar.STRING
              ? fromText(name, stored, type, renamed)
              : schema
                  .conversion()
                  .convert(renames.column(name), stored, slot.type(), renamed, writtenJson(name)));
    }
    if (family.isEmpty()) {
      ofCapture(name, type, input).ifPresent(logged::add);
    }
    if (!logged.isEmpty()) {
      sources.add(Sql.of("CASE WHEN NOT %s THEN coalesce(%s) END", keptAsText, Sql.list(logged)));
    }
    return Sql.of("coalesce(%s)", Sql.list(sources));
  }

  /** The {@link WrittenJson} of each field that may have any. */
  Map<String, Sql> writtenJson(InputFields input) {
    Map<String, Sql> json = new LinkedHashMap<>();
    for (InputField field : input.fields()) {
      if (input.sparse() && WrittenJson.isKeptFor(field.type())) {
        json.put(field.name(), writtenJson(field.name()));
      }
    }
    return json;
  }

  /** A field of retracted rows may have no column. */
  private Sql writtenJson(String name) {
    Sql asWritten = AddedColumn.AS_WRITTEN.alias();
    return schema
        .column(name)
        .map(column -> WrittenJson.of(column, asWritten, slot -> requireNonNull(slots.get(slot))))
        .orElseGet(() -> WrittenJson.entry(asWritten, List.of(name)));
  }

  /** The time that an event gave itself, in microseconds; NULL for a row that had none. */
  Sql eventStamp(InputFields input) {
    boolean fromField = capture.time() != null && !input.sparse() && has(input, capture.time());
    return Sql.of(
        "CASE WHEN _server IS NOT NULL OR (%s AND epoch_us(_changed_at) <> own_time) THEN"
            + " epoch_us(_changed_at) END",
        Sql.bool(!fromField));
  }

  /** The position that an event gave itself. */
  Sql eventSequence(InputFields input) {
    return capture.sequence().stream().anyMatch(name -> has(input, name))
        ? Conversion.nullOf(Scalar.STRING)
        : Sql.of("_sequence");
  }

  private boolean has(InputFields input, String name) {
    return input.names().stream().anyMatch(own -> isSame(own, name));
  }

  /** The column that a field went to, and the siblings that took its odd values. */
  private List<Column> family(String name, InputFields input) {
    String current = renames.column(name);
    return schema.columns().stream()
        .filter(
            column ->
                Names.same(column.name(), current)
                    || (!input.sparse()
                        && Siblings.isFamily(current, column.name())
                        && !has(input, column.name())))
        .toList();
  }

  /** A field that became the row's time or a part of its sequence. */
  private Optional<Sql> ofCapture(String name, Type type, InputFields input) {
    if (capture.time() != null && isSame(name, capture.time())) {
      Sql instant =
          Sql.of("CASE WHEN epoch_us(_changed_at) <> own_time OR stamped THEN _changed_at END");
      boolean local = input.stamps() == InputFields.Stamps.LOCAL || type == Scalar.TIMESTAMP;
      Sql stamp =
          schema
              .conversion()
              .convert(
                  name,
                  local ? capture.times().local(instant) : instant,
                  local ? Scalar.TIMESTAMP : Scalar.TIMESTAMPTZ,
                  type);
      return Optional.of(type == Scalar.STRING ? orFormatted(instant, stamp) : stamp);
    }
    List<String> sequence = capture.sequence();
    return IntStream.range(0, sequence.size())
        .filter(i -> isSame(name, sequence.get(i)))
        .mapToObj(
            i ->
                sequence.size() == 1
                    ? Sql.of("_sequence")
                    : Sql.of("nullif(split_part(_sequence, ' ', %s), '')", number(i + 1L)))
        .findFirst();
  }

  private Sql orFormatted(Sql instant, Sql otherwise) {
    return capture.timeFormat() == null
        ? otherwise
        : Sql.of(
            "CASE WHEN formatted THEN %s ELSE %s END",
            capture.times().formatted(instant), otherwise);
  }

  /** A retracted stamp of format 1 is kept as an instant while its kind is unknown. */
  private Sql asWritten(String name, Type type, InputFields input) {
    Sql text = Sql.of("_as_written[%s]", literal(name));
    if (!input.guessed()
        || input.stamps() != InputFields.Stamps.LOCAL
        || capture.time() == null
        || !isSame(name, capture.time())
        || schema.indexOf(name) >= 0) {
      return text;
    }
    TimeText plain = new TimeText(capture.zone(), null);
    return type == Scalar.STRING
        ? orFormatted(Sql.of("make_timestamptz(%s)", plain.micros(text)), text)
        : Conversion.toText(plain.timestamp(text), Scalar.TIMESTAMP);
  }

  /** Fails rather than lose a value. */
  private Sql fromText(String name, Sql text, Type type, Type renamed) {
    if (type == Scalar.STRING) {
      return text;
    }
    Sql read =
        Sql.of(
            "CASE WHEN %1$s <> 'null' THEN coalesce(%2$s, error(%3$s)) END",
            text,
            Conversion.fromWrittenText(text, type),
            literal(
                "A logged value of '%s' in %s is no %s"
                    .formatted(name, log.table(), type.spelling())));
    return schema.conversion().convert(renames.column(name), read, type, renamed);
  }

  private boolean isSame(String one, String other) {
    return Names.same(renames.column(one), renames.column(other));
  }
}

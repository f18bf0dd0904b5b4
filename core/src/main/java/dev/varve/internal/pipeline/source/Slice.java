package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of inputs that have the same fields, and are all loads or all changes.
 *
 * @param rows of its {@link #shape}, and perhaps with more columns that {@code raw} reads
 * @param readAs for fields that are given as text, their real types
 * @param raw SQL for a row's raw text
 * @param problems each is SQL for why the decoder rejects a row, or NULL
 * @param beforeText for fields that the decoder has turned into text, what their values were
 * @param scanned what the decoder found in each field of text; empty if it did not look
 * @param lacking those of {@code _before} and {@code _unavailable} for which the decoder knows that
 *     no event has a value; and {@code _as_written} if none has {@code event_written}, the JSON of
 *     its nested values
 * @param protection null unless privacy settings have made it from another
 */
public record Slice(
    Rows rows,
    List<Field> fields,
    Form form,
    Map<Integer, Type> readAs,
    Sql raw,
    RawLayout layout,
    List<Input> inputs,
    List<Sql> problems,
    Map<Integer, InputField> beforeText,
    List<ScannedField> scanned,
    Set<AddedColumn> lacking,
    @Nullable Protection protection)
    implements Serializable {
  /** What is known of the fields. */
  public enum Form {
    /** Text that has yet to be given a type. */
    TEXT,
    TYPED,
    /** Typed, and with the capture described apart from the fields. */
    EVENTS,
    /** Events in which a field that is absent may simply have no value. */
    SPARSE_EVENTS,
    /**
     * Rows from the changelog, described like events and with the columns {@code logged} and {@code
     * logged_time}. Text that {@code readAs} does not name has yet to be given a type.
     */
    REPLAYED
  }

  /**
   * How privacy settings have acted.
   *
   * @param rejectLayout SQL for the stored {@link RawLayout} of a row's raw text
   * @param filtered whether the rows have {@code outside}, for those that {@code where} stops
   */
  public record Protection(Sql rejectLayout, boolean filtered) implements Serializable {}

  /** One as a decoder gives it. */
  public Slice(
      Rows rows,
      List<Field> fields,
      Form form,
      Map<Integer, Type> readAs,
      Sql raw,
      RawLayout layout,
      List<Input> inputs,
      List<Sql> problems,
      Map<Integer, InputField> beforeText,
      List<ScannedField> scanned,
      Set<AddedColumn> lacking) {
    this(
        rows,
        fields,
        form,
        readAs,
        raw,
        layout,
        inputs,
        problems,
        beforeText,
        scanned,
        lacking,
        null);
  }

  /** One in which the decoder finds nothing to reject. */
  public Slice(
      Rows rows,
      List<Field> fields,
      Form form,
      Map<Integer, Type> readAs,
      Sql raw,
      RawLayout layout,
      List<Input> inputs) {
    this(rows, fields, form, readAs, raw, layout, inputs, List.of(), Map.of(), List.of(), Set.of());
  }

  /** One that a session holds. */
  public Slice(
      Relation relation,
      List<Field> fields,
      Form form,
      Map<Integer, Type> readAs,
      Sql raw,
      RawLayout layout,
      List<Input> inputs) {
    this(Rows.in(relation), fields, form, readAs, raw, layout, inputs);
  }

  public Slice with(Rows other) {
    return new Slice(
        other,
        fields,
        form,
        readAs,
        raw,
        layout,
        inputs,
        problems,
        beforeText,
        scanned,
        lacking,
        protection);
  }

  /** With other reasons for which the decoder rejects a row. */
  public Slice with(List<Sql> others) {
    return new Slice(
        rows,
        fields,
        form,
        readAs,
        raw,
        layout,
        inputs,
        others,
        beforeText,
        scanned,
        lacking,
        protection);
  }

  /** Only the rows of some of its inputs. */
  public Slice only(List<Input> some) {
    return new Slice(
        rows.where(Sql.in(Sql.of("input"), Input.ids(some))),
        fields,
        form,
        readAs,
        raw,
        layout,
        some,
        problems,
        beforeText,
        scanned,
        lacking,
        protection);
  }

  /** With one more field, which is text whatever it looks like. */
  public Slice withText(String name, Sql value) {
    return withField(name, Type.Scalar.STRING, value);
  }

  public Slice withField(String name, Type type, Sql value) {
    Map<Integer, Type> types = new HashMap<>(readAs);
    if (type == Type.Scalar.STRING && (form == Form.TEXT || form == Form.REPLAYED)) {
      types.put(fields.size(), Type.Scalar.STRING);
    }
    InputFields logged = layout.fields();
    InputField added = new InputField(name, type, InputField.Form.TYPED);
    return new Slice(
        rows.with(SelectList.of().with(alias(fields.size()), value)),
        Stream.concat(fields.stream(), Stream.of(new Field(name, type))).toList(),
        form,
        types,
        raw,
        logged == null
            ? layout
            : RawLayout.logged(
                logged.with(Stream.concat(logged.fields().stream(), Stream.of(added)).toList())),
        inputs,
        problems,
        beforeText,
        scanned.isEmpty()
            ? scanned
            : Stream.concat(scanned.stream(), Stream.of(ScannedField.NONE)).toList(),
        lacking,
        protection);
  }

  public Slice readingAs(Map<Integer, Type> types) {
    return new Slice(
        rows,
        fields,
        form,
        types,
        raw,
        layout,
        inputs,
        problems,
        beforeText,
        scanned,
        lacking,
        protection);
  }

  public Slice scannedAs(List<ScannedField> other) {
    return new Slice(
        rows,
        fields,
        form,
        readAs,
        raw,
        layout,
        inputs,
        problems,
        beforeText,
        other,
        lacking,
        protection);
  }

  /** As rejects on which privacy settings have acted, and whose text has that layout. */
  public Slice protectedAs(RawLayout stored) {
    return new Slice(
        stored.outside() ? rows.with(SelectList.of().with("outside", Sql.TRUE)) : rows,
        fields,
        form,
        readAs,
        raw,
        layout,
        inputs,
        problems,
        beforeText,
        scanned,
        lacking,
        new Protection(literal(StoredJson.write(stored)), stored.outside()));
  }

  /** SQL for how a row's raw text is to be read. */
  public Sql rejectLayout() {
    return protection == null ? literal(StoredJson.write(layout)) : protection.rejectLayout();
  }

  public boolean isFiltered() {
    return protection != null && protection.filtered();
  }

  /** The columns of rows that have so many fields. */
  public static RowShape shape(int fields, boolean events) {
    RowShape plain =
        new RowShape(
            "decoded rows",
            SelectList.of("input", "row_no")
                .and(Sql.names(IntStream.range(0, fields).mapToObj(Slice::alias).toList())));
    return events
        ? plain.and(
            "event_op",
            "event_stamp",
            "event_seq",
            "event_unavailable",
            "event_old",
            "event_written",
            "event")
        : plain;
  }

  public static Sql alias(int field) {
    return Sql.of("f%s", Sql.number(field));
  }

  public ScannedField scanned(int field) {
    return scanned.isEmpty() ? ScannedField.NONE : scanned.get(field);
  }

  public boolean isLoad() {
    return inputs.get(0).load() != null;
  }

  /** Goes by its first input. */
  public boolean isImport() {
    return inputs.get(0).origin().isImport();
  }

  public boolean isEvents() {
    return form != Form.TEXT && form != Form.TYPED;
  }

  /** Whether a field is text of no known type, as in CSV. */
  public boolean isUntyped(int field) {
    return fields.get(field).type() == Type.Scalar.STRING
        && (form == Form.TEXT || (form == Form.REPLAYED && !readAs.containsKey(field)));
  }

  /** A path to name in messages. */
  public String where() {
    return inputs.get(0).origin().path();
  }
}

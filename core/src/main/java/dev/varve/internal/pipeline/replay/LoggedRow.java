package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.RawText;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputField.Form;
import dev.varve.internal.state.ledger.InputFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The form of a changelog's row as input, and as the raw text of a reject. The text holds all that
 * the row did, so that it can come back as it was.
 */
final class LoggedRow {
  private static final Sql CHANGE =
      literal(
          """
          STRUCT(op VARCHAR, stamp BIGINT, seq VARCHAR, unavailable VARCHAR[], old MAP(VARCHAR, VARCHAR), \
          event STRUCT(topic VARCHAR, "partition" INTEGER, "offset" BIGINT, captured_at TIMESTAMPTZ, \
          published_at TIMESTAMPTZ, server VARCHAR, snapshot BOOLEAN, patch VARCHAR), entry BIGINT, \
          logged STRUCT(input BIGINT, row_no BIGINT, file VARCHAR, batch BIGINT, ingested_at TIMESTAMPTZ))\
          """);

  /** Only a former load, or a reject that was corrected by hand, can have one. */
  private static final Sql ODD_OPERATION =
      Sql.of(
          """
          CASE WHEN event_op NOT IN ('insert', 'update', 'delete', 'tombstone', 'truncate', 'load')
            THEN 'the operation ''' || left(event_op, 100) || ''' is none of insert, update and delete' END\
          """);

  private LoggedRow() {}

  /** The type in which a slice holds a field. */
  static Type heldAs(InputField field) {
    return field.form() == Form.TYPED ? field.type() : Scalar.STRING;
  }

  /**
   * Takes rows of the shape of events, with {@code logged} and {@code logged_time}, and each field
   * as it is {@link #heldAs held}.
   */
  static Slice slice(Rows rows, InputFields fields, List<Input> inputs) {
    List<Field> held =
        fields.fields().stream().map(field -> new Field(field.name(), heldAs(field))).toList();
    return slice(
        rows, fields, RawText.ofLogged(held, Sql.of("logged")), inputs, List.of(ODD_OPERATION));
  }

  /**
   * A slice of rejects.
   *
   * @param rejects has their {@code raw} text, {@code row_no}, and the id of the input that takes
   *     them
   */
  static Slice ofRejects(
      Session session, Relation rejects, InputFields fields, List<Input> inputs) {
    SelectList columns = SelectList.of("input", "row_no", "raw");
    List<Sql> problems = new ArrayList<>(List.of(ODD_OPERATION));
    problems.add(
        Sql.of("CASE WHEN event_op IS NULL THEN 'it is not JSON with a row and its change' END"));
    for (int i = 0; i < fields.fields().size(); i++) {
      InputField field = fields.fields().get(i);
      Sql text = member(Sql.of("json_extract(TRY_CAST(raw AS JSON), '/row')"), field.name());
      columns.with(Slice.alias(i), Conversion.fromText(text, heldAs(field)));
      if (heldAs(field) != Scalar.STRING) {
        problems.add(
            Sql.of(
                "CASE WHEN %s IS NULL THEN %s || left(%s, 100) || %s END",
                Slice.alias(i),
                literal(field.name() + ": '"),
                text,
                literal("' does not fit the type " + field.type().spelling())));
      }
    }
    columns
        .with("event_op", asChange(Sql.of("change.op")))
        .with("event_stamp", Sql.of("change.stamp"))
        .with("event_seq", Sql.of("change.seq"))
        .with("event_unavailable", Sql.of("change.unavailable"))
        .with("event_old", Sql.of("change.old"))
        .with("event_written", Conversion.nullOf(Type.MapOf.OF_TEXT))
        .with("event", Sql.of("change.event"))
        .with("logged_time", Sql.of("NULL::BIGINT"))
        // A retry makes it a row of another input.
        .with("logged", Sql.of("CASE WHEN change.entry = input THEN change.logged END"));
    Sql change =
        Sql.of(
            "json_transform(json_extract(TRY_CAST(raw AS JSON), '/change'), to_json(%s))", CHANGE);
    Relation rows = rejects.with(SelectList.of().with("change", change)).select(columns);
    return slice(Rows.in(session.keep("logged", rows)), fields, Sql.of("raw"), inputs, problems);
  }

  /** SQL for the text of a JSON object's member. */
  static Sql member(Sql object, String name) {
    return Sql.of(
        "json_extract_string(%s, %s)",
        object, literal("/" + name.replace("~", "~0").replace("/", "~1")));
  }

  /** The operation of a row, unless its input is a load. */
  static Sql asChange(Sql operation) {
    return Sql.of("CASE WHEN %1$s = 'load' THEN 'insert' ELSE %1$s END", operation);
  }

  private static Slice slice(
      Rows rows, InputFields fields, Sql raw, List<Input> inputs, List<Sql> problems) {
    List<Field> held = new ArrayList<>();
    Map<Integer, Type> readAs = new HashMap<>();
    for (InputField field : fields.fields()) {
      if (heldAs(field) == Scalar.STRING && field.form() != Form.TEXT) {
        readAs.put(held.size(), field.type());
      }
      held.add(new Field(field.name(), heldAs(field)));
    }
    return new Slice(
        rows,
        held,
        Slice.Form.REPLAYED,
        readAs,
        raw,
        RawLayout.logged(fields),
        inputs,
        problems,
        Map.of(),
        List.of(),
        fields.sparse() ? Set.of() : Set.of(AddedColumn.AS_WRITTEN));
  }
}

package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.ingest.FieldRoles;
import dev.varve.internal.pipeline.ingest.FilteredRows;
import dev.varve.internal.pipeline.ingest.SliceValues;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.RawText;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A slice as it would be had the source sent only what the privacy settings let through.
 *
 * @param leftOut by input, the rows that the filter stops and that leave no delete
 * @param unresolved the {@code input} and {@code row_no} of the rows that lack a value which an
 *     expression needs; null if there are none. They count as inside the filter
 */
record ProtectedSlice(Slice slice, Map<Long, Long> leftOut, @Nullable Rows unresolved)
    implements Serializable {

  static ProtectedSlice of(Session session, Slice given, Protector rules, StoredValues stored) {
    TableSettings settings = rules.settings();
    FieldRoles roles = FieldRoles.of(session, given, settings, rules.schema());
    SliceValues read =
        SliceValues.ofSome(session, given, roles, settings, name -> rules.reads(name, given));
    Steps steps = new Steps(read.slice().rows());
    KeyedHash hash = rules.hash();
    if (hash != null) {
      steps.then(
          (task, rows) -> {
            hash.register(task);
            return rows;
          });
    }
    SourceRow row = new SourceRow(read, settings, rules.renames(), steps);
    Calculations calculations = new Calculations(session, steps, row, settings, stored);
    // Only a reject that a filter has stopped before is filtered already.
    Sql outside =
        given.isFiltered()
            ? Sql.TRUE
            : rules.privacy().filter().map(calculations::isOutside).orElse(Sql.FALSE);
    boolean filtered = given.isFiltered() || rules.privacy().where() != null;
    // A delete may have the last values of a row that was outside.
    Sql bare =
        filtered
            ? steps.add(Sql.of("bare"), Sql.of("%s OR NOT %s", outside, row.hasValues()))
            : Sql.FALSE;
    ProtectedFields fields =
        new ProtectedFields(given, roles, rules, row, calculations, steps, bare);

    List<Sql> failures =
        new ArrayList<>(given.problems().stream().map(Quotations::removedFrom).toList());
    failures.addAll(calculations.failures());
    failures.addAll(fields.failures());
    Map<String, Sql> columns =
        given.isEvents()
            ? new EventDetails(given, rules, row, fields, steps, bare).columns(failures)
            : new LinkedHashMap<>();
    for (int i = 0; i < fields.all().size(); i++) {
      columns.put(Slice.alias(i).name(), fields.all().get(i).value());
    }
    columns.putAll(fields.keyForms());
    calculations.unjudgedRejects().ifPresent(failures::add);
    columns.put("outside", outside);
    columns.put("bare", bare);
    columns.put(
        "withheld",
        failures.isEmpty() ? Sql.of("NULL::VARCHAR") : Sql.of("coalesce(%s)", Sql.list(failures)));

    Slice slice =
        sliceOf(
            given,
            fields.all(),
            only(columns, given, steps.rows(), session),
            filtered,
            !failures.isEmpty());
    Sql open = calculations.isUnresolved();
    Rows unresolved =
        steps
            .rows()
            .where(Sql.of("(%s) AND %s IS NULL", open, requireNonNull(columns.get("withheld"))))
            .select("input", "row_no");
    return new ProtectedSlice(
        slice,
        count(session, slice, FilteredRows.areLeftOut(slice, settings)),
        open.equals(Sql.FALSE) || session.count(unresolved.relation(session).limit(1)) == 0
            ? null
            : unresolved);
  }

  /** The given slice's columns, but with others for its fields and for some of the rest. */
  private static Rows only(Map<String, Sql> columns, Slice given, Rows rows, Session session) {
    Set<String> replaced = new HashSet<>(columns.keySet());
    IntStream.range(0, given.fields().size()).forEach(i -> replaced.add(Slice.alias(i).name()));
    SelectList all =
        SelectList.of(
            given.rows().relation(session).columns().stream()
                .filter(column -> !replaced.contains(column))
                .toList());
    columns.forEach(all::with);
    return rows.select(all);
  }

  /**
   * A reject's text is written anew from the fields. A row that could not be made whole keeps none,
   * and the source's layout, so that its line from the source can be put in and tried again.
   */
  private static Slice sliceOf(
      Slice given, List<ProtectedField> own, Rows rows, boolean filtered, boolean mayFail) {
    List<Field> fields = own.stream().map(ProtectedField::field).toList();
    Map<Integer, Type> readAs = new HashMap<>();
    Map<Integer, InputField> beforeText = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      int index = i;
      Optional.ofNullable(own.get(i).readAs()).ifPresent(type -> readAs.put(index, type));
      Optional.ofNullable(own.get(i).beforeText()).ifPresent(was -> beforeText.put(index, was));
    }
    RawLayout source = given.layout();
    InputFields before = source.fields();
    InputFields recorded =
        requireNonNullElse(
                before,
                new InputFields(
                    List.of(), InputFields.Stamps.INSTANTS, "", true, false, false, false))
            .with(own.stream().map(field -> field.recorded(before)).toList());
    RawLayout written =
        given.isEvents()
            ? RawLayout.logged(recorded)
            : new RawLayout(
                RawLayout.Form.JSON, Field.names(fields), source.flagged(), source.delimiter());
    Sql raw =
        given.isEvents()
            ? RawText.ofLogged(fields, before == null ? Sql.NULL : Sql.of("logged"))
            : RawText.ofFields(fields);
    Sql layout =
        Sql.of(
            "CASE WHEN withheld IS NOT NULL THEN %s WHEN outside THEN %s ELSE %s END",
            given.rejectLayout(),
            literal(StoredJson.write(written.protectedFrom(source, true))),
            literal(StoredJson.write(written.protectedFrom(source, false))));
    return new Slice(
        rows,
        fields,
        given.form(),
        readAs,
        Sql.of("CASE WHEN withheld IS NULL THEN %s END", raw),
        before == null ? source : written,
        given.inputs(),
        mayFail ? List.of(Sql.of("withheld")) : List.of(),
        beforeText,
        own.stream().map(ProtectedField::scanned).toList(),
        given.lacking(),
        new Slice.Protection(layout, filtered));
  }

  private static Map<Long, Long> count(Session session, Slice slice, Sql condition) {
    Map<Long, Long> counts = new HashMap<>();
    if (!condition.equals(Sql.FALSE)) {
      session.forEach(
          slice.rows().relation(session).where(condition).countedBy("input").query(),
          row -> counts.put(row.getLong(1), row.getLong(2)));
    }
    return counts;
  }
}

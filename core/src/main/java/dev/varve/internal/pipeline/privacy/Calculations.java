package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Works out {@code where} and {@code compute} for a slice, on the source's own values. */
final class Calculations {
  /**
   * A computed column.
   *
   * @param unchanged SQL for whether the change altered nothing that the expression reads
   */
  record Computed(SourceValue value, Sql unchanged) {}

  private final Session session;
  private final Steps steps;
  private final SourceRow row;
  private final TableSettings settings;
  private final StoredValues stored;
  private final List<Sql> failures = new ArrayList<>();
  private final List<Sql> unresolved = new ArrayList<>();
  private final Map<String, Sql> lacking = new HashMap<>();

  Calculations(
      Session session, Steps steps, SourceRow row, TableSettings settings, StoredValues stored) {
    this.session = session;
    this.steps = steps;
    this.row = row;
    this.settings = settings;
    this.stored = stored;
    stored.joinTo(steps);
  }

  /**
   * SQL for whether a filter stops a row. Each side of an AND is judged by itself, so one that is
   * false spares the row the unavailable values of the others.
   */
  Sql isOutside(RowExpression filter) {
    List<Sql> stops = new ArrayList<>();
    List<Sql> open = new ArrayList<>();
    List<Sql> failed = new ArrayList<>();
    for (RowExpression part : filter.conjuncts().isEmpty() ? List.of(filter) : filter.conjuncts()) {
      Sql lacks = lacksAny(part);
      Sql applies = steps.add(Sql.of("%s AND NOT %s", row.hasValues(), lacks));
      Evaluation.Result result =
          evaluation("where", part, this::values).of(applies, Scalar.BOOLEAN);
      failed.add(result.failed());
      stops.add(
          Sql.of("%s AND NOT %s AND %s IS NOT TRUE", applies, result.failed(), result.value()));
      if (!lacks.equals(Sql.FALSE)) {
        // What held for the row before still holds, if nothing that it reads has changed.
        open.add(Sql.of("%s AND NOT (%s AND %s)", lacks, isUnchanged(part), stored.wasInside()));
      }
    }
    if (!open.isEmpty()) {
      stops.add(
          Sql.of("%s AND %s AND %s", row.hasValues(), isUnchanged(filter), stored.wasOutside()));
    }
    Sql outside = steps.add(Steps.anyOf(stops));
    fail("where", Sql.of("NOT %s AND %s", outside, Steps.anyOf(failed)));
    leaveOpen(Sql.of("%s AND NOT %s", row.hasValues(), outside), Steps.anyOf(open));
    return outside;
  }

  /** For the rows that meet a condition. A key is also worked out for the others. */
  Computed compute(String column, RowExpression expression, Sql wanted) {
    String setting = "compute." + column;
    Sql lacks = lacksAny(expression);
    Sql unchanged =
        lacks.equals(Sql.FALSE)
            ? lacks
            : steps.add(Sql.of("%s AND %s", wanted, isUnchanged(expression)));
    Sql needed = settings.isKey(column) ? row.hasKey() : wanted;
    Evaluation.Result result =
        evaluation(setting, expression, this::values)
            .of(steps.add(Sql.of("%s AND NOT %s AND NOT %s", needed, lacks, unchanged)), null);
    fail(setting, result.failed());
    leaveOpen(Sql.of("%s AND NOT %s", wanted, unchanged), lacks);
    return new Computed(SourceValue.of(result.value(), result.type()), unchanged);
  }

  /** A computed key as it was before the change; empty if no row says what it was made of. */
  Optional<SourceValue> before(String column, RowExpression expression) {
    Sql hasOld = Steps.anyOf(expression.reads().stream().map(row::hasOld).toList());
    if (hasOld.equals(Sql.FALSE)) {
      return Optional.empty();
    }
    String setting = "compute." + column;
    Evaluation.Result result = evaluation(setting, expression, row::valuesBefore).of(hasOld, null);
    fail(setting, result.failed());
    return Optional.of(SourceValue.of(result.value(), result.type()));
  }

  /** Each is SQL for why a row must be rejected, or NULL. */
  List<Sql> failures() {
    return failures;
  }

  /** SQL for whether a row needs values that neither it nor the {@link StoredValues} have. */
  Sql isUnresolved() {
    return unresolved.isEmpty()
        ? Sql.FALSE
        : Sql.of("%s AND NOT %s", Steps.anyOf(unresolved), stored.isUnlogged());
  }

  /** A row that is rejected in any case is not worth a stop, but must not keep its values. */
  Optional<Sql> unjudgedRejects() {
    return unresolved.isEmpty() || stored.isUnlogged().equals(Sql.FALSE)
        ? Optional.empty()
        : Optional.of(
            Sql.of(
                "CASE WHEN %s AND %s THEN %s END",
                Steps.anyOf(unresolved),
                stored.isUnlogged(),
                literal("it is a bad row, and leaves out a value that the privacy settings need")));
  }

  private void fail(String setting, Sql condition) {
    failures.add(
        Sql.of(
            "CASE WHEN %s THEN %s END",
            condition, literal("the setting " + setting + " fails on its values")));
  }

  private void leaveOpen(Sql among, Sql lacks) {
    if (!lacks.equals(Sql.FALSE)) {
      unresolved.add(Sql.of("%s AND %s", among, lacks));
    }
  }

  private Evaluation evaluation(
      String setting, RowExpression expression, Function<String, List<SourceValue>> values) {
    return new Evaluation(session, steps, row.times(), setting, expression, values);
  }

  private List<SourceValue> values(String column) {
    return stored.orStored(column, row.values(column), rowLacks(column));
  }

  private Sql isUnchanged(RowExpression expression) {
    List<String> values =
        expression.reads().stream().filter(name -> !settings.isKey(name)).toList();
    return values.isEmpty() ? Sql.FALSE : Sql.all(values, row::isUnchanged);
  }

  private Sql lacksAny(RowExpression expression) {
    return steps.add(
        Steps.anyOf(
            expression.reads().stream()
                .filter(column -> !rowLacks(column).equals(Sql.FALSE))
                .map(column -> Sql.of("%s AND NOT %s", rowLacks(column), stored.has(column)))
                .toList()));
  }

  private Sql rowLacks(String column) {
    return lacking.computeIfAbsent(Names.fold(column), row::lacks);
  }
}

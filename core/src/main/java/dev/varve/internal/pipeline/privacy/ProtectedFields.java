package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.pipeline.ingest.FieldRoles;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.ScannedField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The fields that a slice has once columns have been computed, hashed and left out. */
final class ProtectedFields {
  private final Slice slice;
  private final Protector rules;
  private final SourceRow row;
  private final Calculations calculations;
  private final Redaction redaction;
  private final Steps steps;

  /** The rows of which only the key is kept. */
  private final Sql bare;

  private final List<ProtectedField> fields = new ArrayList<>();
  private final Map<String, ProtectedField> oldKey = new LinkedHashMap<>();
  private final Map<String, Sql> unchanged = new LinkedHashMap<>();
  private final Map<String, Sql> keyForms = new LinkedHashMap<>();
  private final List<Sql> failures = new ArrayList<>();

  ProtectedFields(
      Slice slice,
      FieldRoles roles,
      Protector rules,
      SourceRow row,
      Calculations calculations,
      Steps steps,
      Sql bare) {
    this.slice = slice;
    this.rules = rules;
    this.row = row;
    this.calculations = calculations;
    this.redaction = new Redaction(rules.hash(), steps);
    this.steps = steps;
    this.bare = bare;
    Map<String, RowExpression> expressions = rules.privacy().expressions();
    Set<String> done = new HashSet<>();
    for (int i = 0; i < slice.fields().size(); i++) {
      String name = slice.fields().get(i).name();
      String owner = roles.oldValues().get(i);
      Optional<String> computed = rules.computedAs(owner == null ? name : owner);
      if (owner != null) {
        if (computed.isEmpty()) {
          addBeforeImage(i, owner);
        }
      } else if (computed.isPresent()) {
        if (done.add(computed.get())) {
          addComputed(
              Siblings.stemOf(name),
              requireNonNull(expressions.get(computed.get())),
              computed.get());
        }
      } else if (!roles.data().contains(i)) {
        fields.add(ProtectedField.asItCame(slice, i));
      } else {
        addColumn(i);
      }
    }
    // A setting for many tables may replace a column that this one does not have.
    expressions.forEach(
        (name, expression) -> {
          if (!done.contains(name)
              && (slice.isEvents() || !Names.contains(expression.reads(), name))) {
            addComputed(name, expression, name);
          }
        });
    if (!slice.isEvents()) {
      fields.addAll(oldKey.values());
    }
  }

  List<ProtectedField> all() {
    return fields;
  }

  /** By column, the parts of the old key that the settings alter. */
  Map<String, ProtectedField> oldKey() {
    return oldKey;
  }

  /** The columns for {@link KeyForms}. */
  Map<String, Sql> keyForms() {
    return keyForms;
  }

  /** For each computed column, SQL for whether a change leaves it as it was. */
  Map<String, Sql> unchanged() {
    return unchanged;
  }

  /** Each is SQL for why a row must be rejected, or NULL. */
  List<Sql> failures() {
    return failures;
  }

  /**
   * SQL for what stays of a column's text in an event's before-image, besides the key's; empty if
   * nothing does. Rows that came from files keep all that a file's before-image would.
   */
  Optional<Sql> oldText(String column) {
    FieldRule rule = rules.ruleOf(column);
    boolean isNamed = rule.action() != FieldRule.Action.KEEP || rule.expectsMembers();
    if (rules.privacy().where() != null
        || rules.computedAs(column).isPresent()
        || (isNamed && slice.layout().isOfEvents())) {
      return Optional.empty();
    }
    return rule.action() == FieldRule.Action.HASH
        ? Optional.of(row.old(column))
            .filter(old -> !old.isEmpty())
            .map(old -> hashed(column, column, old).text())
        : redaction
            .of(rule, new Redaction.Typed(steps.add(row.oldText(column)), Scalar.STRING))
            .map(Redaction.Typed::value);
  }

  private void addColumn(int index) {
    ProtectedField own = ProtectedField.asItCame(slice, index);
    String name = own.name();
    FieldRule rule = rules.ruleOf(name);
    if (rule.action() == FieldRule.Action.HASH) {
      // One hash stands for the value, whichever sibling has it.
      String stem = Siblings.stemOf(name);
      if (fields.stream().noneMatch(field -> Names.same(field.name(), stem))) {
        Sql marked = slice.isEvents() ? Sql.FALSE : row.isMarked(stem);
        add(hashed(stem, stem, row.values(stem)).markedWhere(marked, marker()));
        keepKeyForm(stem, KeyForms::unhashed, row.values(stem));
        if (rules.settings().isKey(stem) && !row.old(stem).isEmpty()) {
          oldKey.put(stem, hashed(oldName(stem), stem, row.old(stem)));
        }
      }
    } else if (rule.action() != FieldRule.Action.DROP) {
      redacted(own, rule).ifPresent(this::add);
    }
  }

  /** Empty if nothing of it stays. */
  private Optional<ProtectedField> redacted(ProtectedField own, FieldRule rule) {
    Optional<SourceValue> nested =
        row.value(own.name()).filter(value -> value.type().isNested() && rule.mayAlterMembers());
    if (nested.isPresent()) {
      SourceValue value = nested.get();
      if (!value.misfits().equals(Sql.FALSE)) {
        failures.add(
            Sql.of(
                "CASE WHEN NOT %s AND %s AND %s THEN %s END",
                bare,
                row.hasValues(),
                value.misfits(),
                literal(own.name() + " does not fit the type " + value.type().spelling())));
      }
      Redaction.Typed given = new Redaction.Typed(value.value(), value.type());
      return redaction
          .of(rule, given)
          .map(
              kept ->
                  kept.equals(given) && own.field().type().equals(kept.type())
                      ? own
                      : ProtectedField.of(own.name(), kept)
                          .markedWhere(
                              slice.isEvents() ? Sql.FALSE : row.isMarked(own.name()), marker()));
    }
    boolean holdsNoJson =
        own.scanned().forms().arePlain()
            || requireNonNullElse(own.readAs(), own.field().type()) != Scalar.STRING;
    if (rule.action() == FieldRule.Action.KEEP && holdsNoJson) {
      return Optional.of(own);
    }
    return redaction
        .of(rule, new Redaction.Typed(own.value(), own.field().type()))
        .map(
            kept -> {
              if (kept.value().equals(own.value())) {
                return own;
              }
              Sql text =
                  Sql.of(
                      "CASE WHEN %1$s = %2$s THEN %1$s ELSE %3$s END",
                      own.value(), literal(marker()), kept.value());
              return rule.action() == FieldRule.Action.KEEP
                  ? own.with(kept.value()).scannedAs(own.scanned().withOtherText())
                  : own.with(text).scannedAs(own.scanned().unparsed());
            });
  }

  /** That of a filtered row may be from when it was outside, so only a key's is kept then. */
  private void addBeforeImage(int index, String owner) {
    ProtectedField own = ProtectedField.asItCame(slice, index);
    FieldRule rule = rules.ruleOf(owner);
    if (rules.settings().isKey(owner)) {
      if (rule.action() != FieldRule.Action.HASH) {
        fields.add(own);
      }
    } else if (rules.privacy().where() == null
        && rules.privacy().exclude().stream().noneMatch(rules.ruleOf(own.name())::isNamedBy)) {
      if (rule.action() == FieldRule.Action.HASH) {
        fields.add(hashed(own.name(), owner, row.old(owner)));
      } else {
        redaction
            .of(rule, new Redaction.Typed(own.value(), own.field().type()))
            .ifPresent(
                kept ->
                    fields.add(
                        kept.value().equals(own.value())
                            ? own
                            : ProtectedField.of(own.name(), kept)));
      }
    }
  }

  private void addComputed(String name, RowExpression expression, String setting) {
    FieldRule rule = rules.ruleOf(name);
    if (rule.action() == FieldRule.Action.DROP && !rules.isCapture(name)) {
      return;
    }
    Calculations.Computed computed =
        calculations.compute(
            setting, expression, steps.add(Sql.of("%s AND NOT %s", row.hasValues(), bare)));
    boolean readsNothing = expression.reads().stream().allMatch(read -> row.values(read).isEmpty());
    if (computed.value().type() == Scalar.UNKNOWN
        && readsNothing
        && computed.unchanged().equals(Sql.FALSE)) {
      return;
    }
    unchanged.put(name, computed.unchanged());
    keepKeyForm(name, KeyForms::uncomputed, row.values(name));
    keepKeyForm(name, KeyForms::unhashed, List.of(computed.value()));
    stored(name, name, computed.value())
        .map(field -> slice.isEvents() ? field : field.markedWhere(computed.unchanged(), marker()))
        .ifPresent(fields::add);
    if (rules.settings().isKey(name)) {
      calculations
          .before(setting, expression)
          .flatMap(value -> stored(oldName(name), name, value))
          .ifPresent(old -> oldKey.put(name, old));
    }
  }

  /** A computed value, as the rule of its column leaves it. */
  private Optional<ProtectedField> stored(String name, String column, SourceValue value) {
    Redaction.Typed typed = new Redaction.Typed(value.value(), value.type());
    FieldRule rule = rules.ruleOf(column);
    if (rules.isCapture(column)) {
      return Optional.of(ProtectedField.of(name, typed));
    }
    return rule.action() == FieldRule.Action.HASH
        ? Optional.of(hashed(name, column, List.of(value)))
        : redaction.of(rule, typed).map(kept -> ProtectedField.of(name, kept));
  }

  private ProtectedField hashed(String name, String column, List<SourceValue> values) {
    boolean isKey = rules.settings().isKey(column);
    Sql text =
        Sql.of(
            "coalesce(%s)", Sql.list(values, value -> value.hashedText(isKey, row.times(), steps)));
    if (row.nullKeepsValue() && !isKey) {
      text = Sql.of("CASE WHEN %1$s THEN nullif(%2$s, '') ELSE %2$s END", row.isUpdate(), text);
    }
    return ProtectedField.of(name, new Redaction.Typed(redaction.hashOf(text), Scalar.STRING))
        .scannedAs(ScannedField.ofWords(false));
  }

  private void keepKeyForm(String column, UnaryOperator<String> form, List<SourceValue> values) {
    if (rules.settings().isKey(column) && !values.isEmpty()) {
      keyForms.put(
          form.apply(rules.renames().column(column)),
          Sql.of(
              "coalesce(%s)",
              Sql.list(
                  values,
                  own ->
                      Sql.of("%s, %s", Conversion.toText(own.value(), own.type()), own.text()))));
    }
  }

  private void add(ProtectedField column) {
    fields.add(
        bare.equals(Sql.FALSE)
                || rules.settings().isKey(column.name())
                || rules.isCapture(column.name())
            ? column
            : column.nullWhere(bare));
  }

  private String oldName(String column) {
    return rules.settings().capture().beforePrefix() + column;
  }

  private String marker() {
    return rules.settings().capture().unavailable();
  }
}

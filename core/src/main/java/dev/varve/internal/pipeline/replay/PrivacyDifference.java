package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.EarlierPrivacy;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the privacy settings that a changelog records with today's. It reads no rows. */
final class PrivacyDifference {
  /**
   * What has yet to act on some stored rows.
   *
   * @param cleared the columns whose values cannot be given today's form, and so must go
   * @param uncomputable the new columns that need values which the rows lack
   * @param unreadable the columns that a new filter reads, and that are not stored as they came
   */
  record Outstanding(
      PrivacySettings privacy,
      List<String> cleared,
      List<String> uncomputable,
      List<String> unreadable) {
    static Outstanding of(PrivacySettings privacy) {
      return new Outstanding(privacy, List.of(), List.of(), List.of());
    }
  }

  private final TableLog log;
  private final TableSettings settings;
  private final PrivacySettings was;
  private final PrivacySettings now;
  private final Renames oldRenames;
  private final Renames renames;

  PrivacyDifference(TableLog log, TableSettings settings) {
    this.log = log;
    this.settings = settings;
    this.was = log.settings().privacy();
    this.now = settings.privacy();
    this.oldRenames = log.schema().renames();
    this.renames = oldRenames.plus(settings.columns().renames());
  }

  /** A rename can bring a column under a setting that has not changed. */
  static boolean isPossible(ChangelogMarker marker, TableSettings settings) {
    Renames applied = marker.schema().renames();
    return !marker.tableSettings().privacy().equals(settings.privacy())
        || (!settings.privacy().isEmpty()
            && !applied.plus(settings.columns().renames()).equals(applied));
  }

  /** Whether some settings have an entry that may hide what earlier ones let through. */
  static boolean addsTo(PrivacySettings was, PrivacySettings now) {
    return !includesAll(now.include(), was.include())
        || !without(now.exclude(), was.exclude()).isEmpty()
        || !without(now.hash(), was.hash()).isEmpty()
        || !was.compute().entrySet().containsAll(now.compute().entrySet())
        || (now.where() != null && !now.where().equals(was.where()));
  }

  /** False if today's settings only let more through. */
  boolean mayAlterRows() {
    return !renames.equals(oldRenames)
        || !added().isEmpty()
        || !without(was.hash(), now.hash()).isEmpty()
        || !includesAll(now.include(), was.include())
        || removedCompute().keySet().stream().anyMatch(this::mustNotMix);
  }

  /** The entries that the recorded settings lack. */
  PrivacySettings added() {
    Map<String, String> compute = new LinkedHashMap<>(now.compute());
    compute.entrySet().removeIf(own -> isAmong(own.getKey(), own.getValue(), was.compute()));
    return new PrivacySettings(
        List.of(),
        without(now.exclude(), was.exclude()),
        without(now.hash(), was.hash()),
        compute,
        newConditions(was, now));
  }

  /** The names of the settings that now let more through. */
  List<String> relaxed() {
    Map<String, Boolean> settings = new LinkedHashMap<>();
    settings.put("include_columns", !includesAll(was.include(), now.include()));
    settings.put("exclude_columns", !without(was.exclude(), now.exclude()).isEmpty());
    settings.put("compute", !removedCompute().isEmpty());
    settings.put("where", newConditions(now, was) != null && newConditions(was, now) == null);
    return settings.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
  }

  /** Whether the filter is another one, which may be wider or narrower. */
  boolean replacesFilter() {
    return newConditions(now, was) != null && newConditions(was, now) != null;
  }

  /** What the changelog's marker is to say of its old inputs once today's settings hold. */
  List<EarlierPrivacy> earlier() {
    EarlierPrivacy latest =
        new EarlierPrivacy(
            1,
            LedgerEntry.nextId(log.taken()) - 1,
            includesAll(was.include(), now.include()) ? List.of() : was.include(),
            Stream.concat(
                    without(was.exclude(), now.exclude()).stream(),
                    without(was.hash(), now.hash()).stream())
                .toList(),
            was.compute());
    return Stream.concat(log.state().earlierPrivacy().stream(), Stream.of(latest))
        .map(each -> each.withoutComputed(this::isComputedNow))
        .filter(each -> !each.isEmpty())
        .distinct()
        .toList();
  }

  /** For a slice of rows, all of whose inputs have one past. */
  Outstanding outstanding(Slice slice, List<EarlierPrivacy> past) {
    Stored stored = new Stored(slice, past);
    List<String> cleared = new ArrayList<>();
    List<String> uncomputable = new ArrayList<>();
    Map<String, String> compute = new LinkedHashMap<>();
    now.expressions()
        .forEach(
            (column, expression) -> {
              String sql = requireNonNull(now.compute().get(column));
              List<String> own = stored.fieldsOf(column);
              boolean isForOtherTables =
                  own.isEmpty() && Names.contains(expression.reads(), column);
              if (isForOtherTables
                  || stored
                      .madeBy(column)
                      .filter(old -> isSame(RowExpression.parse(old), expression))
                      .isPresent()) {
                return;
              }
              if (expression.reads().stream().allMatch(read -> stored.canGive(read, column))) {
                compute.put(column, sql);
              } else if (own.isEmpty()) {
                uncomputable.add(column);
              } else {
                cleared.addAll(own);
              }
            });
    Field.names(slice.fields()).stream().filter(stored::hasLostItsForm).forEach(cleared::add);

    String where = newConditions(was, now);
    List<String> unreadable =
        where == null
            ? List.of()
            : RowExpression.parse(where).reads().stream()
                .filter(read -> !stored.isAsItCame(read) || !stored.knows(read))
                .toList();
    return new Outstanding(
        new PrivacySettings(
            now.include(),
            Stream.concat(now.exclude().stream(), cleared.stream()).toList(),
            now.hash(),
            compute,
            where,
            was.hashesBut(compute.keySet(), oldRenames)),
        cleared.stream()
            .filter(column -> ruleNow(column).action() != FieldRule.Action.DROP)
            .distinct()
            .toList(),
        uncomputable,
        unreadable);
  }

  /** What the fields of a slice hold. */
  private final class Stored {
    private final Slice slice;
    private final List<EarlierPrivacy> past;
    private final FieldRule row = FieldRule.ofRow(was, oldRenames);
    private final Map<String, String> computed = new LinkedHashMap<>(was.compute());

    Stored(Slice slice, List<EarlierPrivacy> past) {
      this.slice = slice;
      this.past = past;
      past.forEach(each -> computed.putAll(each.compute()));
    }

    List<String> fieldsOf(String column) {
      return Field.names(slice.fields()).stream()
          .filter(field -> renames.isOf(column, field))
          .toList();
    }

    /** The SQL that made a column, by the names of that time. */
    Optional<String> madeBy(String column) {
      List<String> fields = fieldsOf(column);
      return computed.entrySet().stream()
          .filter(
              own ->
                  fields.isEmpty()
                      ? renames.isOf(own.getKey(), column)
                      : oldRenames.isOf(own.getKey(), fields.get(0)))
          .map(Map.Entry::getValue)
          .findFirst();
    }

    boolean isAsItCame(String column) {
      List<String> fields = fieldsOf(column);
      return madeBy(column).isEmpty()
          && (onlyOrders(column)
              || (fields.isEmpty() ? namesOf(column) : fields.stream())
                  .flatMap(
                      name ->
                          Stream.concat(
                                  Stream.of(row), past.stream().map(each -> each.rule(oldRenames)))
                              .map(rule -> rule.member(name)))
                  .allMatch(
                      rule -> rule.action() == FieldRule.Action.KEEP && !rule.expectsMembers()));
    }

    /** A filter has left only the key of some rows, and those need their new key too. */
    boolean canGive(String column, String target) {
      return isAsItCame(column)
          && (was.where() == null || !settings.isKey(target) || log.settings().isKey(column));
    }

    /** A column that a file lacks is NULL only if it is declared. */
    boolean knows(String column) {
      return slice.layout().isOfEvents()
          || !fieldsOf(column).isEmpty()
          || settings.columns().typeOf(column).isPresent();
    }

    /** Whether new input would give a field values that must not stand beside its old ones. */
    boolean hasLostItsForm(String field) {
      FieldRule before = row.member(field);
      boolean hashed = ruleNow(field).action() == FieldRule.Action.HASH;
      if (isComputedNow(field) && madeBy(field).isEmpty()) {
        return false;
      }
      boolean noLongerComputed = madeBy(field).isPresent() && !isComputedNow(field);
      if (before.action() == FieldRule.Action.HASH) {
        return hashed ? noLongerComputed && settings.isKey(field) : !isComputedAnew(field);
      }
      boolean nested = log.schema().column(field).filter(own -> own.type().isNested()).isPresent();
      // The hash of a value that has lost a part is not that of the whole.
      return (hashed && nested && before.expectsMembers())
          || (noLongerComputed && (hashed || mustNotMix(field)));
    }

    private boolean isComputedAnew(String field) {
      return isComputedNow(field)
          && now.compute().entrySet().stream()
              .noneMatch(
                  own ->
                      renames.isOf(own.getKey(), field)
                          && isAmong(own.getKey(), own.getValue(), computed));
    }
  }

  /** Whether the table cannot do without a column's old values. */
  boolean isVital(String column) {
    return settings.isKey(column) || orders(column);
  }

  /** Whether the changelog keeps a column whatever the lists of names say. */
  boolean onlyOrders(String column) {
    return orders(column) && !settings.isKey(column);
  }

  /** Whether a reject that cannot be split into fields loses its text. */
  boolean hidesText() {
    return !now.isEmpty();
  }

  Renames renames() {
    return renames;
  }

  boolean isOf(String column, String field) {
    return renames.isOf(column, field);
  }

  boolean altersKey() {
    FieldRule before = FieldRule.ofRow(was, oldRenames);
    return settings.key().stream()
        .anyMatch(
            part ->
                namesOf(part)
                        .anyMatch(name -> before.member(name).action() != ruleNow(name).action())
                    || added().compute().keySet().stream()
                        .anyMatch(column -> renames.isOf(column, part)));
  }

  FieldRule ruleNow(String column) {
    return FieldRule.ofRow(now, renames).member(column);
  }

  boolean isComputedNow(String column) {
    return now.compute().keySet().stream().anyMatch(own -> renames.isOf(own, column));
  }

  /** Computed values can stay beside the source's, unless a declared type would reject them. */
  private boolean mustNotMix(String column) {
    Type stored = log.schema().column(column).map(Column::type).orElse(Scalar.UNKNOWN);
    return settings.isKey(column)
        || settings
            .columns()
            .typeOf(column)
            .filter(declared -> !Widening.isWithin(stored, declared))
            .isPresent();
  }

  private boolean orders(String column) {
    return Stream.concat(
            Stream.ofNullable(settings.capture().time()), settings.capture().sequence().stream())
        .anyMatch(own -> renames.isOf(own, column));
  }

  private Stream<String> namesOf(String column) {
    return Stream.concat(
        Stream.of(column),
        renames.names().keySet().stream().filter(old -> renames.isOf(column, old)));
  }

  private Map<String, String> removedCompute() {
    Map<String, String> removed = new LinkedHashMap<>(was.compute());
    removed.keySet().removeIf(this::isComputedNow);
    return removed;
  }

  /** The sides of a filter's AND that another filter lacks; null if there are none. */
  private @Nullable String newConditions(PrivacySettings known, PrivacySettings other) {
    List<RowExpression> all = conditions(other);
    List<RowExpression> added =
        all.stream()
            .filter(one -> conditions(known).stream().noneMatch(old -> isSame(old, one)))
            .toList();
    if (added.size() == all.size()) {
      return other.where();
    }
    return added.isEmpty()
        ? null
        : Sql.all(added, one -> one.over(one.reads().stream().map(Sql::identifier).toList()))
            .text();
  }

  private static List<RowExpression> conditions(PrivacySettings privacy) {
    return privacy
        .filter()
        .map(own -> own.conjuncts().isEmpty() ? List.of(own) : own.conjuncts())
        .orElse(List.of());
  }

  private boolean isAmong(String column, String sql, Map<String, String> compute) {
    return compute.entrySet().stream()
        .anyMatch(
            old ->
                renames.isOf(old.getKey(), column)
                    && isSame(RowExpression.parse(old.getValue()), RowExpression.parse(sql)));
  }

  /** Neither its spacing nor a column's new name makes an expression another. */
  private boolean isSame(RowExpression one, RowExpression other) {
    Function<RowExpression, Sql> plain =
        own ->
            own.over(
                own.reads().stream()
                    .map(read -> Sql.identifier(Names.fold(renames.column(read))))
                    .toList());
    return plain.apply(one).equals(plain.apply(other));
  }

  /** Whether one {@code include_columns} is known to let through all that another does. */
  private static boolean includesAll(List<String> one, List<String> other) {
    return one.isEmpty() || (!other.isEmpty() && without(other, one).isEmpty());
  }

  private static List<String> without(List<String> names, List<String> others) {
    return names.stream().filter(name -> !Names.contains(others, name)).toList();
  }
}

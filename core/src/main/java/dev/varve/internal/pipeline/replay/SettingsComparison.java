package dev.varve.internal.pipeline.replay;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.ingest.Typing;
import dev.varve.internal.pipeline.ingest.Typing.Reading;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.events.rows.EncodedValues;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Headerless;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out a {@link SettingsChange}: from the ledger where it can, and else from the rows. */
final class SettingsComparison {
  /** Those besides {@code columns} by which logged text can be read again. */
  private static final List<String> READING =
      List.of("time_zone", "time_format", "decimal_separator", "on_type_conflict");

  private static final Set<Type> TIMES = Set.of(Scalar.DATE, Scalar.TIMESTAMP, Scalar.TIMESTAMPTZ);

  private final Session session;
  private final TableLog log;
  private final TableSettings was;
  private final TableSettings now;
  private final OldInput old;
  private final boolean rebuild;
  private final List<String> changed;
  private final List<String> differences = new ArrayList<>();
  private final Set<String> retyped = new HashSet<>();

  SettingsComparison(
      Session session, TableLog log, TableSettings now, OldInput old, boolean rebuild) {
    this.session = session;
    this.log = log;
    this.was = log.settings().asStored();
    // What other privacy settings do to the columns is a PrivacyChange.
    this.now = now.withValuesOf(was, PrivacySettings.SETTINGS).asStored();
    this.old = old;
    this.rebuild = rebuild;
    this.changed =
        READING.stream().filter(name -> !valueOf(was, name).equals(valueOf(now, name))).toList();
  }

  SettingsChange result() {
    boolean otherLoads = !was.loads().patterns().equals(now.loads().patterns());
    if (TableLog.rows(log.entries()) > 0) {
      log.schema().columns().forEach(this::compareDeclared);
      if (rebuild || otherLoads) {
        compareLoads();
      }
      compareNulls();
      compareHeaderless();
      compareValues();
    }
    return new SettingsChange(
        !changed.isEmpty()
            || otherLoads
            || !was.columns().spellings().equals(now.columns().spellings()),
        differences,
        retyped);
  }

  /** A column widens to its declared type by itself, but a float would not keep its digits. */
  private void compareDeclared(Column column) {
    String name = column.name();
    Type declared =
        now.columns()
            .typeOf(name)
            .map(type -> log.schema().renames().apply(name, type))
            .orElse(null);
    if (declared == null) {
      return;
    }
    if (EncodedValues.unitDiffers(was.columns(), now.columns(), name)
        && declared.equals(column.type())
        && isCounted(name)) {
      differ(name, "'%s' is now counted in another unit".formatted(name));
    }
    if (!rebuild && now.columns().typeOf(name).equals(was.columns().typeOf(name))) {
      return;
    }
    if (log.schema().columns().stream()
        .anyMatch(other -> !other.equals(column) && Siblings.isFamily(name, other.name()))) {
      differ(
          name,
          "'%s' is split by type and is now declared as %s".formatted(name, declared.spelling()));
    } else if (!Widening.isWithin(column.type(), declared)
        || (column.type() == Scalar.FLOAT && declared == Scalar.DOUBLE && isText(name))
        || (rebuild && !ColumnNeeds.isSame(column.type(), declared))) {
      differ(
          name,
          "'%s' is %s and is now declared as %s"
              .formatted(name, column.type().spelling(), declared.spelling()));
    }
  }

  /** Release 0.1.0 recorded an empty {@code unavailable_value} without applying it. */
  private void compareNulls() {
    boolean keeps = now.capture().nullKeepsValue();
    if ((keeps != was.capture().nullKeepsValue() || (rebuild && keeps))
        && !now.key().isEmpty()
        && log.taken().stream()
            .filter(LedgerEntry::holdsChanges)
            .anyMatch(
                entry -> entry.contents().unavailable().contains(InputStats.ALL_NULLS) != keeps)) {
      differences.add(
          "by 'unavailable_value', an empty field in an update now "
              + (keeps ? "keeps the previous value" : "is NULL"));
    }
  }

  private void compareHeaderless() {
    Map<Long, Headerless> renamed = EarlierColumns.changed(log, now, old.fields());
    Set<String> paths = new TreeSet<>();
    for (LedgerEntry file : log.taken()) {
      Headerless names = renamed.get(file.id());
      if (names != null) {
        paths.add(file.origin().path());
        InputFields own = old.fieldsOf(file);
        own.names().stream()
            .filter(name -> !own.nameUnder(names, name).equals(name))
            .forEach(name -> retyped.addAll(List.of(name, own.nameUnder(names, name))));
      }
    }
    if (!paths.isEmpty()) {
      differences.add(
          "'earlier_columns' and 'columns' now name the fields of %s otherwise"
              .formatted(Remarks.some(paths)));
    }
  }

  private boolean isCounted(String column) {
    return old.fields().values().stream()
        .filter(InputFields::schemaless)
        .flatMap(input -> input.field(column).stream())
        .anyMatch(field -> field.type() == Scalar.LONG || field.type() == Scalar.INT);
  }

  private boolean isText(String column) {
    return old.fields().values().stream()
        .flatMap(input -> input.field(column).stream())
        .anyMatch(field -> field.form() != InputField.Form.TYPED);
  }

  private void compareLoads() {
    new LoadRoles(log, now)
        .changed().stream()
            .collect(
                groupingBy(
                    entry -> entry.load() == null,
                    TreeMap::new,
                    Collectors.mapping(
                        entry -> entry.origin().path(), Collectors.toCollection(TreeSet::new))))
            .forEach(
                (changes, paths) ->
                    differences.add(
                        "'loads' no longer fits %s, taken as %s"
                            .formatted(Remarks.some(paths), changes ? "changes" : "a load")));
  }

  /** Reads the columns that could differ by both settings, unless the table stops in any case. */
  private void compareValues() {
    List<String> undeclared =
        Field.names(log.schema().fields()).stream()
            .filter(
                name ->
                    was.columns().typeOf(name).isPresent() && now.columns().typeOf(name).isEmpty())
            .toList();
    if (changed.isEmpty() && undeclared.isEmpty()) {
      return;
    }
    boolean differs = !changed.isEmpty() && (timesMove() || (!rebuild && !differences.isEmpty()));
    if (rebuild || (!differs && differences.isEmpty())) {
      try {
        differs |= readsOtherwise(undeclared);
      } catch (UnreadableInput unsettled) {
        differs = true;
        undeclared.forEach(name -> differ(name, "'%s' is no longer declared".formatted(name)));
      }
    }
    if (differs) {
      changed.forEach(
          name ->
              differences.add(
                  "%s was %s and is now %s"
                      .formatted(name, valueOf(was, name), valueOf(now, name))));
    }
  }

  /** What the ledger shows without the rows: times from paths and settings, and from format 1. */
  private boolean timesMove() {
    return log.entries().stream().anyMatch(this::ownTimeMoves)
        || !Collections.disjoint(
            SourceStamps.inDoubt(log, now, old).stream().map(LedgerEntry::id).collect(toSet()),
            log.entries().stream().map(LedgerEntry::id).collect(toSet()));
  }

  private boolean ownTimeMoves(LedgerEntry entry) {
    if (!changed.contains("time_zone")) {
      return false;
    }
    InputStats contents = entry.contents();
    Long named = old.inputOf(entry).named();
    boolean nameMoves = named != null && named != contents.time();
    if (entry.load() == null) {
      InputFields fields = old.fieldsOf(entry);
      String time = was.capture().time();
      boolean hasUnstamped =
          (fields.sparse() || fields.guessed())
              ? (contents.earliest() == contents.time() || contents.latest() == contents.time())
              : (fields.unstamped() || time == null || fields.field(time).isEmpty());
      return nameMoves && contents.logged() > 0 && hasUnstamped;
    }
    Instant configured = was.loads().time();
    return entry.part().dating() == LoadPart.Dating.SETTING
        ? configured != null
            && Micros.of(configured) == contents.time()
            && !configured.equals(was.withValuesOf(now, List.of("time_zone")).loads().time())
        : entry.part().dating() == LoadPart.Dating.NAME && nameMoves;
  }

  private boolean readsOtherwise(List<String> undeclared) {
    List<String> asked = new ArrayList<>(undeclared);
    log.schema().columns().stream()
        .filter(this::mayReadOtherwise)
        .forEach(column -> asked.add(column.name()));
    Predicate<String> columns = ColumnNeeds.related(asked, log.schema());
    List<Slice> slices =
        new LoggedSlices(session, log, now, old)
            .sparingRepeats()
            .of(
                log.entries(),
                columns,
                columns.or(
                    ColumnNeeds.related(
                        Stream.ofNullable(now.capture().time())
                            .map(log.schema().renames()::column)
                            .toList(),
                        log.schema())),
                (task, rows) -> rows);
    DecodedRows rows = DecodedRows.rows(slices, List.of(), Map.of());
    Reading after = Typing.read(session, rows, now, log.schema());
    undeclared.forEach(name -> compareInferred(name, after.schema()));
    if (changed.isEmpty()) {
      return false;
    }
    Reading before = Typing.read(session, rows, now.withValuesOf(was, READING), log.schema());
    List<String> differing =
        asked.stream()
            .filter(
                name ->
                    !before.schema().column(name).equals(after.schema().column(name))
                        || !Objects.equals(before.values().get(name), after.values().get(name)))
            .toList();
    retyped.addAll(differing);
    if (rebuild) {
      differing.forEach(this::requireNoOldKeys);
    }
    return !differing.isEmpty() || before.stamps() != after.stamps();
  }

  /** A before-image keeps a key's time and not its text, so it would name another row. */
  private void requireNoOldKeys(String column) {
    if (now.isKey(column)
        && log.has(InputStats.Trait.BEFORE_IMAGES)
        && log.schema().column(column).map(Column::type).filter(TIMES::contains).isPresent()) {
      throw VarveException.failed(
          "The times in its key '%s' would change, but those in its before-images cannot be read"
              + " again. Change the settings back. %s",
          column, UnappliedSettings.startAgain(log.table()));
    }
  }

  private boolean mayReadOtherwise(Column column) {
    return changed.stream()
        .anyMatch(
            setting ->
                switch (setting) {
                  case "time_zone" -> TIMES.contains(column.type());
                  case "time_format" ->
                      TIMES.contains(column.type()) || column.type() == Scalar.STRING;
                  default -> true;
                });
  }

  /** A column without values, or one that only widens, alters no row. */
  private void compareInferred(String name, Schema inferred) {
    Type has = log.schema().column(name).orElseThrow().type();
    Type own = inferred.column(name).map(Column::type).orElse(Scalar.UNKNOWN);
    boolean harmless =
        own == Scalar.UNKNOWN || (Widening.isWithin(has, own) && !Widening.conflict(has, own));
    if (!ColumnNeeds.isSame(has, own) && (rebuild || !harmless)) {
      differ(
          name,
          "'%s' was declared as %s and would now be %s"
              .formatted(name, has.spelling(), own.spelling()));
    }
  }

  private void differ(String column, String how) {
    Field.names(log.schema().fields()).stream()
        .filter(name -> Siblings.isFamily(column, name))
        .forEach(retyped::add);
    differences.add(how);
  }

  private static String valueOf(TableSettings settings, String name) {
    if (name.equals("time_zone")) {
      String zone = settings.capture().zone().normalized().getId();
      return zone.equals("Z") ? "UTC" : zone;
    }
    JsonNode value = settings.tree().path(name);
    return value.isTextual() ? "'" + value.textValue() + "'" : "not set";
  }
}

package dev.varve.internal.pipeline.run;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.files.csv.DeclaredFields;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Headerless;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds files without a header that have lost a column. A narrow file is taken to lack the last
 * columns, which is right only if it is from before they were added. Once an older file has one of
 * them, some column was dropped, and only {@code earlier_columns} can say which.
 */
final class NarrowFiles {
  private static final Comparator<LedgerEntry> AGE =
      comparingLong(DeclaredFields::timeOf)
          .thenComparing(entry -> entry.load() == null)
          .thenComparing(entry -> entry.load() == null ? entry.origin().fileName() : "");

  private final TableLog log;
  private final Map<Long, InputFields> fresh;
  private final Map<Long, InputFields> fields;

  /** The oldest file that has each column. */
  private final Map<String, LedgerEntry> withColumn = new HashMap<>();

  /** The same for before-images, among loads and among changes: only changes need have them. */
  private final Map<Boolean, Map<String, LedgerEntry>> withOldValue =
      Map.of(true, new HashMap<>(), false, new HashMap<>());

  private NarrowFiles(TableLog log, Map<Long, InputFields> fresh) {
    this.log = log;
    this.fresh = fresh;
    this.fields = new HashMap<>(fresh);
  }

  /**
   * Stops the table if it has taken a narrow file, and a new one is older and wider.
   *
   * @throws UnreadableInput for new files that are narrower than an older one
   */
  static void check(Session session, Catalog catalog, StagedBatch batch) {
    if (!batch.log().settings().columns().declared().isEmpty()) {
      new NarrowFiles(batch.log(), batch.fields()).check(session, new Ledger(catalog));
    }
  }

  private void check(Session session, Ledger ledger) {
    List<LedgerEntry> files =
        log.entries().stream()
            .filter(
                entry ->
                    entry.origin().isFile()
                        && !entry.origin().isImport()
                        && entry.retryOf() == null)
            .sorted(AGE)
            .toList();
    // In a steady stream the new files are the newest, and as wide as declared.
    List<LedgerEntry> later = files.stream().dropWhile(file -> !isNew(file)).toList();
    if (later.stream()
        .allMatch(file -> isNew(file) && lacking(file).isEmpty() && !mayEndInOldValues(file))) {
      return;
    }
    fields.putAll(
        ledger.fields(
            session,
            log.table(),
            files.stream().filter(file -> !fresh.containsKey(file.id())).toList()));
    Map<String, String> pending = new TreeMap<>(fromBeforeAnAddition(files));
    for (LedgerEntry file : files) {
      Optional<LedgerEntry> wider = widerThan(file);
      if (wider.isPresent() && isNew(file)) {
        pending.put(
            file.origin().path(),
            "it has fewer fields than the older "
                + wider.get().origin().path()
                + ". "
                + advice(file));
      } else if (wider.isPresent() && isNew(wider.get())) {
        throw VarveException.failed(
            "%s, which it has taken, has fewer fields than the older %s. %s. Then run 'varve"
                + " rebuild %s'.",
            file.origin().path(), wider.get().origin().path(), advice(file), log.table());
      }
      note(file, file.equals(files.get(Math.max(0, files.size() - later.size() - 1))));
    }
    if (!pending.isEmpty()) {
      throw new UnreadableInput(pending);
    }
  }

  /**
   * New files that may lack either the before-images or a column that was added since. Loads have
   * no old values to misplace, so they wait only with changes, to be read by the same settings.
   */
  private Map<String, String> fromBeforeAnAddition(List<LedgerEntry> files) {
    Optional<LedgerEntry> whole = files.stream().filter(this::isChangesWithOldValues).findFirst();
    List<LedgerEntry> unclear =
        files.stream().filter(file -> isNew(file) && mayEndInOldValues(file)).toList();
    if (whole.isEmpty() || unclear.stream().allMatch(file -> file.load() != null)) {
      return Map.of();
    }
    String question =
        "it has fewer fields than %s, and may lack either the before-images or a column that was added later. Give its fields, and the time from which files have all of 'columns', as in earlier_columns: {%s: [...]}"
            .formatted(whole.get().origin().path(), timeOf(whole.get()));
    Map<String, String> pending = new HashMap<>();
    unclear.stream()
        .filter(file -> AGE.compare(file, whole.get()) < 0)
        .forEach(file -> pending.put(file.origin().path(), question));
    return pending;
  }

  private boolean isNew(LedgerEntry file) {
    return file.batch() == log.batch();
  }

  /** Format 1 recorded no fields, but the last file before the new ones had the table's columns. */
  private void note(LedgerEntry file, boolean lastOld) {
    InputFields own = fields.get(file.id());
    if (own == null || own.guessed()) {
      if (lastOld && file.holdsChanges()) {
        log.schema().columns().stream()
            .filter(
                column ->
                    fresh.values().stream()
                        .noneMatch(other -> other.field(column.name()).isPresent()))
            .forEach(column -> withColumn.putIfAbsent(current(column.name()), file));
      }
      return;
    }
    own.names().forEach(name -> withColumn.putIfAbsent(current(name), file));
    if (own.headerless() != null && !mayEndInOldValues(file)) {
      new DeclaredFields(own.headerless().names(), log.settings())
          .oldValues()
          .forEach(name -> oldValuesLike(file).putIfAbsent(current(name), file));
    }
  }

  private Optional<LedgerEntry> widerThan(LedgerEntry file) {
    Stream<String> oldValues =
        mayEndInOldValues(file)
            ? DeclaredFields.of(file, log.settings()).oldValues().stream()
            : Stream.of();
    return Stream.concat(
            lacking(file).stream().map(withColumn::get),
            oldValues.map(this::current).map(name -> withOldValueLike(file, name)))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** If a load has before-images, so have the changes after it. */
  private @Nullable LedgerEntry withOldValueLike(LedgerEntry file, String name) {
    LedgerEntry alike = oldValuesLike(file).get(name);
    return alike != null ? alike : requireNonNull(withOldValue.get(false)).get(name);
  }

  private Map<String, LedgerEntry> oldValuesLike(LedgerEntry file) {
    return requireNonNull(withOldValue.get(file.load() == null));
  }

  /** The columns that the settings give a file without a header, and that it has no room for. */
  private List<String> lacking(LedgerEntry file) {
    DeclaredFields declared = DeclaredFields.of(file, log.settings());
    return headerless(file)
        .map(own -> declared.forWidth(own.names().size()))
        .map(
            names ->
                declared.names().stream()
                    .filter(name -> !names.contains(name) && !declared.oldValues().contains(name))
                    .map(this::current)
                    .toList())
        .orElse(List.of());
  }

  private boolean mayEndInOldValues(LedgerEntry file) {
    return headerless(file)
        .filter(
            own ->
                own.mayEndInOldValues()
                    && own.names().size() < DeclaredFields.of(file, log.settings()).names().size())
        .isPresent();
  }

  private boolean isChangesWithOldValues(LedgerEntry file) {
    List<String> old = DeclaredFields.of(file, log.settings()).oldValues();
    return file.load() == null
        && !old.isEmpty()
        && headerless(file).filter(own -> own.names().containsAll(old)).isPresent();
  }

  private static Instant timeOf(LedgerEntry file) {
    return Instant.EPOCH.plus(DeclaredFields.timeOf(file), ChronoUnit.MICROS);
  }

  private Optional<Headerless> headerless(LedgerEntry file) {
    return Optional.ofNullable(fields.get(file.id())).map(InputFields::headerless);
  }

  private String current(String name) {
    return Names.fold(log.schema().renames().column(name));
  }

  private String advice(LedgerEntry narrow) {
    return "If the source has dropped a column, take it out of 'columns', and give the former fields and the time of the change, as in earlier_columns: {%s: %s}"
        .formatted(timeOf(narrow), DeclaredFields.of(narrow, log.settings()).names());
  }
}

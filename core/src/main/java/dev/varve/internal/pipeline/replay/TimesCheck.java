package dev.varve.internal.pipeline.replay;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.RepeatedHour;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.ingest.PathTimes;
import dev.varve.internal.pipeline.ingest.RepeatedHours;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.TakenFile;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.loads.Segments;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Finds the rules by which a table's old input would be dated otherwise, or make other loads,
 * today.
 */
final class TimesCheck {
  private static final String FOLDERS = "rows without a time take the date of their folder";
  private static final String REPEATED_HOUR = "the hour that autumn repeats has two passes";
  private static final String NAMES_BEHIND =
      "a file that is named in another zone may have been written after a load";
  private static final String SEGMENTS =
      "DMS's segments are one load however far apart they start (if each is a load of its own,"
          + " first name them in 'loads')";

  private final Session session;
  private final Supplier<Session> sessions;
  private final Catalog catalog;
  private final TableName table;

  TimesCheck(Session session, Supplier<Session> sessions, Catalog catalog, TableName table) {
    this.session = session;
    this.sessions = sessions;
    this.catalog = catalog;
    this.table = table;
  }

  /** Those that the ledger shows. Another zone or format causes them too, so each batch looks. */
  List<String> byLedger(TableState known, TableSettings settings) {
    return foldersMove(known, settings) ? List.of(FOLDERS) : List.of();
  }

  /**
   * The others, for a changelog that may be of an earlier revision.
   *
   * @param earlier whether an output shows that it is. Today's rules can leave a like ledger
   */
  List<String> byChangelog(TableLog log, boolean earlier) {
    List<String> rules = new ArrayList<>();
    if (earlier && loadsMove(log)) {
      rules.add(FOLDERS);
    }
    if (earlier && Segments.wereTakenApart(log.timeline())) {
      rules.add(SEGMENTS);
    }
    if (earlier && endsMove(log)) {
      rules.add(NAMES_BEHIND);
    }
    if (hoursMove(log)) {
      rules.add(REPEATED_HOUR);
    }
    return rules;
  }

  private boolean foldersMove(TableState known, TableSettings settings) {
    PathTimes paths = new PathTimes(table, settings);
    return known.entries().stream()
        .filter(entry -> entry.holdsChanges() && !entry.contents().dated())
        .filter(entry -> !known.retractions().isRetracted(entry))
        .anyMatch(
            entry -> {
              Long time = paths.ofFolders(entry.origin());
              return time == null
                  ? paths.question(entry.origin()).isPresent()
                  : time != entry.contents().time();
            });
  }

  /** Revision 0 saw no date in some folders, and dated their loads by arrival. */
  private boolean loadsMove(TableLog log) {
    Set<Dating> byArrival = EnumSet.of(Dating.EPOCH, Dating.MODIFIED, Dating.AFTER_CHANGES);
    return log.entries().stream()
        .filter(entry -> entry.beginsLoad() && entry.origin().isFile())
        .filter(entry -> byArrival.contains(entry.part().dating()))
        .anyMatch(
            entry ->
                TakenFile.of(entry.origin(), table, log.settings())
                        .time(entry.part().role(), log.settings().capture().zone())
                    != null);
  }

  /** Whether a file that ends later by today's rules has changes that would then follow a load. */
  private boolean endsMove(TableLog log) {
    PathTimes paths = new PathTimes(table, log.settings());
    Duration overlap = log.settings().loads().overlap();
    return !log.timeline().loads().isEmpty()
        && log.entries().stream()
            .filter(
                entry ->
                    entry.holdsChanges()
                        && entry.origin().rest() == null
                        && entry.retryOf() == null)
            .anyMatch(
                entry -> {
                  InputStats rows = entry.contents();
                  long end =
                      paths
                          .writtenIfNamedBehind(entry.origin(), rows.earliest(), rows.end())
                          .orElse(rows.end());
                  return end > rows.end()
                      && !log.timeline()
                          .spans(rows, overlap)
                          .equals(log.timeline().spans(rows.withEnd(end), overlap));
                });
  }

  private boolean hoursMove(TableLog log) {
    ZoneId zone = log.settings().capture().zone();
    if (zone.getRules().isFixedOffset()) {
      return false;
    }
    OldInput old = OldInput.of(session, catalog, log, log.settings(), Map.of());
    PathTimes paths = new PathTimes(table, log.settings());
    if (log.entries().stream().anyMatch(entry -> nameMoves(entry, paths, zone))) {
      return true;
    }
    List<LedgerEntry> misread = misread(session, log, old);
    if (misread.isEmpty() || misread.stream().anyMatch(entry -> !isOfUnknownKind(entry, old))) {
      return !misread.isEmpty();
    }
    return !misread(
            session,
            log,
            new SourceStamps(sessions, log, log.settings(), old).learn(misread, new Remarks()))
        .isEmpty();
  }

  /** Whether some of its rows have their time from a name that was written in the second pass. */
  private static boolean nameMoves(LedgerEntry entry, PathTimes paths, ZoneId zone) {
    InputStats rows = entry.contents();
    if (!entry.holdsChanges() || (rows.earliest() != rows.time() && rows.latest() != rows.time())) {
      return false;
    }
    Long named = paths.ofName(entry.origin());
    return named != null
        && RepeatedHour.between(named, named, zone).stream()
            .anyMatch(hour -> named == rows.time() + hour.length() && named >= hour.middle());
  }

  /** The inputs of format 1 whose stamps lie in the wrong pass, if they are local times. */
  static List<LedgerEntry> perhapsMisread(Session session, TableLog log, OldInput old) {
    return log.entries().stream().noneMatch(entry -> isOfUnknownKind(entry, old))
        ? List.of()
        : misread(session, log, old).stream().filter(entry -> isOfUnknownKind(entry, old)).toList();
  }

  private static List<LedgerEntry> misread(Session session, TableLog log, OldInput old) {
    TreeSet<Long> ids =
        new TreeSet<>(
            new RepeatedHours(session, log.table(), log.settings(), log, entries -> old.fields())
                .misread());
    return log.entries().stream()
        .filter(entry -> !ids.subSet(entry.id(), entry.lastId() + 1).isEmpty())
        .toList();
  }

  private static boolean isOfUnknownKind(LedgerEntry entry, OldInput old) {
    return old.fieldsOf(entry).stamps() == InputFields.Stamps.UNKNOWN;
  }
}

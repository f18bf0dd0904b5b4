package dev.varve.internal.command.repair;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.varve.RetractOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.files.UntakenFiles;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.Retractions;
import dev.varve.internal.state.loads.LoadTimeline;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the input that the arguments of {@code retract} name. */
final class InputChoice {
  private static final Pattern OFFSETS =
      Pattern.compile("(.+):(\\d{1,9}):(\\d{1,18})(?:-(\\d{1,18}))?");

  private final Session session;
  private final TableLog log;
  private final RetractOptions options;
  private final List<UntakenFiles.Found> untaken;
  private final TreeMap<Long, LedgerEntry> byId = new TreeMap<>();

  private InputChoice(
      Session session, TableLog log, RetractOptions options, List<UntakenFiles.Found> untaken) {
    this.untaken = untaken;
    this.session = session;
    this.log = log;
    this.options = options;
    log.taken().forEach(entry -> byId.put(entry.id(), entry));
  }

  /**
   * The parts that are named, whether or not they count.
   *
   * @param untaken the files that the arguments name in the source
   * @throws VarveException if an argument names nothing
   */
  static List<InputPart> of(
      Session session, TableLog log, RetractOptions options, List<UntakenFiles.Found> untaken) {
    if (options.inputs().isEmpty()
        && options.batches().isEmpty()
        && options.offsets().isEmpty()
        && !options.onlyRejects()) {
      throw VarveException.wrongSettings(
          "Name the input: a path or pattern, --batch, --offsets or --rejects. 'varve explain'"
              + " shows where a key's rows came from.");
    }
    List<InputPart> parts = new InputChoice(session, log, options, untaken).parts();
    if (parts.isEmpty() && untaken.isEmpty()) {
      throw VarveException.wrongSettings(
          "No input of %s %s.",
          log.table(),
          options.onlyRejects()
              ? "that is named has rejects"
              : options.undo()
                  ? "that is named has been retracted"
                  : "meets all of those arguments");
    }
    return parts;
  }

  private List<InputPart> parts() {
    List<InputPart> parts =
        options.batches().isEmpty()
            ? log.taken().stream().map(InputPart::whole).toList()
            : ofBatches();
    if (!options.inputs().isEmpty()) {
      List<LedgerEntry> among = InputPart.entriesOf(parts, log.taken());
      Set<Long> named =
          options.inputs().stream()
              .flatMap(pattern -> named(pattern, among).stream())
              .map(LedgerEntry::id)
              .collect(toSet());
      parts = parts.stream().filter(part -> named.contains(entryOf(part).id())).toList();
    }
    parts = withDependants(parts);
    if (!options.offsets().isEmpty()) {
      List<InputPart> among = parts;
      parts =
          options.offsets().stream()
              .flatMap(text -> ofOffsets(text, among).stream())
              .distinct()
              .toList();
    }
    if (!options.onlyRejects()) {
      return parts;
    }
    Set<LedgerEntry> holders = Set.copyOf(Rejects.holders(log.taken()));
    return parts.stream()
        .filter(part -> holders.contains(entryOf(part)))
        .map(InputPart::rejects)
        .toList();
  }

  /** Each version of a load's file is another load, so a path means only the last, taken or not. */
  private List<LedgerEntry> named(String pattern, List<LedgerEntry> among) {
    Predicate<String> matches = matcher(pattern);
    List<String> paths =
        log.taken().stream().map(entry -> entry.origin().path()).distinct().toList();
    if (paths.stream().noneMatch(matches)
        && untaken.stream().map(file -> file.origin().path()).noneMatch(matches)) {
      String alike =
          paths.stream()
              .filter(
                  path ->
                      pattern.endsWith("/" + path)
                          || path.endsWith("/" + pattern)
                          || path.equals(ImportMark.PREFIX + pattern))
              .findFirst()
              .map(" Did you mean '%s'?"::formatted)
              .orElse(Names.suggestion(pattern, paths));
      throw VarveException.wrongSettings(
          "%s has taken no input '%s'.%s Its paths are in varve.ledger.",
          log.table(), pattern, alike);
    }
    List<LedgerEntry> found =
        among.stream()
            .filter(entry -> matches.test(entry.origin().path()))
            .filter(entry -> !entry.origin().wasSkipped() || log.retractions().isRetracted(entry))
            .toList();
    if (options.onlyRejects()) {
      return found;
    }
    Map<String, Long> lastVersions = new HashMap<>();
    found.stream()
        .filter(
            entry ->
                entry.origin().wasSkipped()
                    || (entry.load() != null && entry.retryOf() == null && !entry.unread()))
        .filter(
            entry ->
                !options.undo()
                    || log.retractions().standingIn(entry).stream()
                        .anyMatch(Retractions.Standing::canBeUndone))
        .forEach(entry -> lastVersions.put(entry.origin().path(), entry.id()));
    untaken.forEach(file -> lastVersions.put(file.origin().path(), Long.MAX_VALUE));
    Set<Long> replaced = unreadBeforeLastRead(found);
    return found.stream()
        .filter(
            entry ->
                entry.load() == null
                    || (entry.unread()
                        ? !replaced.contains(entry.id())
                        : entry.id() == lastVersions.getOrDefault(entry.origin().path(), 0L)))
        .toList();
  }

  /** A part that could not be read holds deletes back only until a version of it has been read. */
  private static Set<Long> unreadBeforeLastRead(List<LedgerEntry> entries) {
    Map<String, Long> lastRead = new HashMap<>();
    entries.stream()
        .filter(entry -> entry.load() != null && entry.retryOf() == null && !entry.unread())
        .forEach(entry -> lastRead.put(entry.origin().path(), entry.id()));
    return entries.stream()
        .filter(
            entry ->
                entry.unread() && entry.id() < lastRead.getOrDefault(entry.origin().path(), 0L))
        .map(LedgerEntry::id)
        .collect(toSet());
  }

  /** The same choice, in which a path that the table has taken is no pattern. */
  static RetractOptions literally(RetractOptions options, TableLog log) {
    Set<String> paths = log.taken().stream().map(entry -> entry.origin().path()).collect(toSet());
    return new RetractOptions(
        options.inputs().stream()
            .map(
                input ->
                    paths.contains(input) ? input.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0") : input)
            .toList(),
        options.batches(),
        options.offsets(),
        options.onlyRejects(),
        options.undo(),
        options.dryRun());
  }

  static Predicate<String> matcher(String pattern) {
    String folder = pattern.endsWith("/") ? pattern : pattern + "/";
    Predicate<String> plain = path -> path.equals(pattern) || path.startsWith(folder);
    try {
      PathMatcher glob = FileSystems.getDefault().getPathMatcher("glob:" + pattern);
      return plain.or(path -> glob.matches(Path.of(path)));
    } catch (IllegalArgumentException notAPattern) {
      return plain;
    }
  }

  /**
   * The changelog knows each row's batch even after the ledger has summed up or logged it again.
   */
  private List<InputPart> ofBatches() {
    List<InputPart> parts = new ArrayList<>();
    List<Long> batches = options.batches();
    Rows rows =
        log.changelog()
            .without(List.of())
            .scan(
                InputIds.of(log.taken()), List.of(), List.of(AddedColumn.INPUT, AddedColumn.BATCH));
    Set<Long> empty = new TreeSet<>(batches);
    session.forEach(
        Sql.of(
            "SELECT DISTINCT _input, _batch FROM %s ORDER BY _input",
            TaskRunner.of(session)
                .gather(
                    "finding",
                    rows,
                    (task, some) ->
                        some.where(Sql.in(Sql.of("_batch"), batches))
                            .countedBy("_input", "_batch"))),
        row -> {
          parts.add(new InputPart(row.getLong(1), row.getLong(1), 0, null, false));
          empty.remove(row.getLong(2));
        });
    for (LedgerEntry entry : log.taken()) {
      long batch =
          Repeats.in(entry) > 0 ? requireNonNull(Repeats.of(entry)).batch() : entry.batch();
      if (TableLog.storedRows(List.of(entry)) == 0 && batches.contains(batch)) {
        parts.add(InputPart.whole(entry));
        empty.remove(batch);
      }
    }
    if (!empty.isEmpty()) {
      throw VarveException.wrongSettings(
          "%s took no input in batch %d. Its last batch is %d.",
          log.table(), empty.iterator().next(), log.batch());
    }
    return parts.stream().distinct().toList();
  }

  private List<InputPart> ofOffsets(String text, List<InputPart> among) {
    Matcher given = OFFSETS.matcher(text);
    if (!given.matches()
        || Long.parseLong(given.group(3))
            > Long.parseLong(requireNonNullElse(given.group(4), given.group(3)))) {
      throw VarveException.wrongSettings(
          "'%s' names no offsets. Write topic:partition:offset or topic:partition:first-last, such"
              + " as orders:0:120-180.",
          text);
    }
    InputPart.Offsets wanted =
        new InputPart.Offsets(
            given.group(1),
            Integer.parseInt(given.group(2)),
            Long.parseLong(given.group(3)),
            Long.parseLong(requireNonNullElse(given.group(4), given.group(3))));
    List<InputPart> parts =
        among.stream()
            .filter(
                part ->
                    entryOf(part).origin().offsets().stream()
                        .anyMatch(
                            range ->
                                wanted.overlaps(
                                    new InputPart.Offsets(
                                        range.topic(),
                                        range.partition(),
                                        range.from(),
                                        range.to() - 1))))
            .map(part -> new InputPart(part.input(), part.lastInput(), 0, wanted, false))
            .toList();
    if (parts.isEmpty()) {
      throw VarveException.wrongSettings("%s has taken no messages at %s.", log.table(), text);
    }
    return parts;
  }

  /**
   * Adds the input that would not have been taken without some: a load's later parts, and retries.
   * The files of an import go together, as each one's deletes depend on the others.
   */
  private List<InputPart> withDependants(List<InputPart> parts) {
    Set<Long> ids =
        parts.stream()
            .filter(part -> part.isWhole(entryOf(part)))
            .map(InputPart::input)
            .collect(Collectors.toCollection(HashSet::new));
    Set<ImportMark> imports =
        ids.stream()
            .map(id -> requireNonNull(byId.get(id)))
            .filter(entry -> entry.retryOf() == null)
            .map(entry -> entry.origin().imported())
            .filter(mark -> mark != null && !options.onlyRejects())
            .collect(Collectors.toCollection(HashSet::new));
    List<InputPart> all = new ArrayList<>(parts);
    Set<Long> laterParts =
        options.onlyRejects()
            ? Set.of()
            : LoadTimeline.partsFollowing(
                ids,
                log.taken().stream()
                    .filter(entry -> !log.retractions().isSuperseded(entry))
                    .toList());
    for (LedgerEntry entry : log.taken()) {
      boolean depends =
          entry.retryOf() != null
              ? ids.contains(entry.retryOf())
              : laterParts.contains(entry.id()) || ids.contains(entry.origin().skippedWith());
      if ((depends || imports.contains(entry.origin().imported())) && ids.add(entry.id())) {
        all.add(InputPart.whole(entry));
      }
    }
    return all;
  }

  private LedgerEntry entryOf(InputPart part) {
    return requireNonNull(byId.floorEntry(part.input())).getValue();
  }
}

package dev.varve.internal.state.loads;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.ledger.LoadRole;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Load files grouped as a first part and the parts that follow it. */
final class LoadGroups {

  private final List<LedgerEntry> parts;
  private final List<LedgerEntry> unreadParts;
  private final Map<Long, LedgerEntry> firstById = new HashMap<>();
  private final Map<Long, Long> grownInto = new HashMap<>();
  private final Set<Long> corrections = new HashSet<>();

  /** The first parts of each lane and of each series, by time. */
  private final Map<String, NavigableMap<Long, LedgerEntry>> firstsByName = new HashMap<>();

  private final Map<Long, List<LedgerEntry>> groups = new LinkedHashMap<>();

  /** The parts come in the order in which they were taken. */
  LoadGroups(List<LedgerEntry> parts) {
    this.parts = parts;
    this.unreadParts = parts.stream().filter(LedgerEntry::unread).toList();
    List<LedgerEntry> readable = parts.stream().filter(part -> !part.unread()).toList();
    addFirstParts(readable.stream().filter(LedgerEntry::beginsLoad).toList());
    Set<Long> replaced = new HashSet<>();
    readable.forEach(
        part -> Optional.ofNullable(part.part().role().replaces()).ifPresent(replaced::add));
    for (LedgerEntry part : readable) {
      if (!part.beginsLoad() && !replaced.contains(part.id())) {
        firstPartOf(part).ifPresent(first -> add(part, first));
      }
    }
  }

  /**
   * A part that is written again with a corrected first part takes the place of its old version.
   */
  private void add(LedgerEntry part, LedgerEntry first) {
    List<LedgerEntry> group = begunBy(first.id());
    if (corrections.contains(first.id()) && part.id() > first.id()) {
      group.removeIf(old -> old.id() < first.id() && replaces(part, old));
    }
    group.add(part);
  }

  /** A group's time: that of its earliest part. */
  static long time(List<LedgerEntry> parts) {
    // Where some parts are dated by their rows, only those count: an empty part has no time.
    Predicate<LedgerEntry> datedByRows = part -> part.part().dating() == Dating.ROWS;
    boolean stamped = parts.stream().anyMatch(datedByRows);
    return parts.stream()
        .filter(part -> !stamped || datedByRows.test(part))
        .mapToLong(part -> part.part().time())
        .min()
        .orElseThrow();
  }

  /** The parts of a first part's group, itself first. */
  List<LedgerEntry> begunBy(long firstPart) {
    return requireNonNull(groups.get(firstPart));
  }

  /** In order of their groups' times. */
  List<LedgerEntry> firstPartsInOrder() {
    return groups.values().stream()
        .sorted(
            comparingLong(LoadGroups::time)
                .thenComparing(group -> group.get(0).origin().path())
                .thenComparingLong(group -> group.get(0).id()))
        .map(group -> group.get(0))
        .toList();
  }

  /** The later parts whose first part is among some inputs, in every version that it has had. */
  Set<Long> following(Set<Long> inputs) {
    Set<Long> staying = new HashSet<>();
    firstById.forEach(
        (id, current) -> {
          if (!inputs.contains(id)) {
            staying.add(current.id());
          }
        });
    return parts.stream()
        .filter(
            part ->
                !part.beginsLoad()
                    && firstPartOf(part).filter(first -> !staying.contains(first.id())).isPresent())
        .map(LedgerEntry::id)
        .collect(toSet());
  }

  /** Whether a file that belongs to this load could not be read, and has not been replaced. */
  boolean awaitsUnreadPart(List<LedgerEntry> load) {
    return unreadParts.stream()
        .anyMatch(
            unread ->
                belongsTo(unread, load) && load.stream().noneMatch(part -> replaces(part, unread)));
  }

  /** A first part written again with the same time is a correction, not another load. */
  private void addFirstParts(List<LedgerEntry> firsts) {
    Function<LedgerEntry, String> identity =
        first -> first.origin().path() + "@" + first.part().time();
    Map<String, LedgerEntry> latest = new HashMap<>();
    firsts.forEach(first -> latest.put(identity.apply(first), first));
    for (LedgerEntry first : firsts) {
      LedgerEntry current = requireNonNull(latest.get(identity.apply(first)));
      firstById.put(first.id(), current);
      grownInto.put(first.loadId(), first.id());
      if (current.id() == first.id()) {
        groups.put(first.id(), new ArrayList<>(List.of(first)));
        LoadRole role = first.part().role();
        for (String name :
            first.origin().isStatement()
                ? List.<String>of()
                : List.of(role.lane(), role.series())) {
          firstsByName
              .computeIfAbsent(name, same -> new TreeMap<>())
              .put(first.part().time(), first);
        }
      } else {
        corrections.add(current.id());
      }
    }
  }

  /** A part that carries a time follows the latest first part that is not later. */
  private Optional<LedgerEntry> firstPartOf(LedgerEntry entry) {
    LoadPart part = entry.part();
    if (part.role().export() || part.dating() == Dating.OTHER_PART) {
      return Optional.ofNullable(namedFirstPart(entry));
    }
    return Optional.ofNullable(
            firstsByName.getOrDefault(part.role().series(), firstsByName.get(part.role().lane())))
        .map(firsts -> firsts.floorEntry(part.time()))
        .map(Map.Entry::getValue);
  }

  private @Nullable LedgerEntry namedFirstPart(LedgerEntry part) {
    long named = part.part().role().firstPart();
    return firstById.get(grownInto.getOrDefault(named, named));
  }

  private boolean belongsTo(LedgerEntry unread, List<LedgerEntry> load) {
    if (!unread.beginsLoad()) {
      LedgerEntry first = namedFirstPart(unread);
      return first != null && LedgerEntry.ids(load).contains(first.id());
    }
    List<LedgerEntry> firsts = load.stream().filter(LedgerEntry::beginsLoad).toList();
    return firsts.stream().allMatch(first -> first.part().role().liesBeside(unread.part().role()))
        && firsts.stream()
            .anyMatch(
                first ->
                    Math.abs(first.origin().modified() - unread.origin().modified())
                        <= LoadTimeline.PARALLEL_WINDOW)
        && parts.stream().noneMatch(part -> !part.unread() && replaces(part, unread));
  }

  private static boolean replaces(LedgerEntry part, LedgerEntry old) {
    return part.id() > old.id() && part.origin().path().equals(old.origin().path());
  }
}

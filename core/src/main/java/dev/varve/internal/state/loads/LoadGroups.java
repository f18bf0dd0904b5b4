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

  /** The same for a lane together with the other segments, as far as it has been needed. */
  private final Map<String, NavigableMap<Long, LedgerEntry>> firstsAroundLane = new HashMap<>();

  /** The first parts that a part of another segment was taken with. */
  private final Set<Long> countingForOthers = new HashSet<>();

  private final Map<Long, List<LedgerEntry>> groups = new LinkedHashMap<>();

  /** The parts come in the order in which they were taken. */
  LoadGroups(List<LedgerEntry> parts) {
    this.parts = parts;
    this.unreadParts = parts.stream().filter(LedgerEntry::unread).toList();
    List<LedgerEntry> readable = parts.stream().filter(part -> !part.unread()).toList();
    addFirstParts(readable.stream().filter(LedgerEntry::beginsLoad).toList());
    for (LedgerEntry part : readable) {
      LedgerEntry first = namedFirstPart(part);
      if (first != null && areSiblings(part, first)) {
        countingForOthers.add(first.id());
      }
    }
    Set<Long> replaced = new HashSet<>();
    readable.forEach(
        part -> Optional.ofNullable(part.part().role().replaces()).ifPresent(replaced::add));
    for (LedgerEntry part : readable) {
      if (!part.beginsLoad() && !replaced.contains(part.id())) {
        firstPartOf(part)
            .filter(first -> groups.containsKey(first.id()))
            .ifPresent(first -> add(part, first));
      }
    }
    groups.values().forEach(LoadGroups::removePartsOfUnseenLoads);
  }

  /**
   * A load writes each path once. So a later version of a part, and the parts after that, are of a
   * load whose first part was overwritten before any run saw it.
   */
  private static void removePartsOfUnseenLoads(List<LedgerEntry> group) {
    Map<String, Long> firstWritten = new HashMap<>();
    group.forEach(part -> firstWritten.merge(part.origin().path(), part.part().time(), Math::min));
    group.stream()
        .filter(part -> !part.part().role().export())
        .filter(part -> part.part().time() > requireNonNull(firstWritten.get(part.origin().path())))
        .mapToLong(part -> part.part().time())
        .min()
        .ifPresent(
            from -> group.removeIf(part -> !part.beginsLoad() && part.part().time() >= from));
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

  Segments.Start startOf(LedgerEntry first) {
    return Segments.Start.of(first)
        .followedBy(
            groups.getOrDefault(first.id(), List.of()).stream()
                .filter(part -> areSiblings(part, first))
                .toList());
  }

  /** In order of their groups' times. */
  List<LedgerEntry> firstPartsInOrder() {
    return groups.values().stream()
        .sorted(
            comparingLong(LoadGroups::time)
                .thenComparing(group -> placeOf(group.get(0)))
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

  /** The path of a first part. An export's files may have other names each time it is written. */
  private static String placeOf(LedgerEntry first) {
    LoadRole role = first.part().role();
    String path = first.origin().path();
    return role.export() && path.startsWith(role.lane() + "/") ? role.lane() + "/" : path;
  }

  /**
   * A first part written again with the same time is a correction, not another load. An export is
   * corrected with all its parts, once they can all be read.
   */
  private void addFirstParts(List<LedgerEntry> firsts) {
    Function<LedgerEntry, String> identity = first -> placeOf(first) + "@" + first.part().time();
    Map<String, LedgerEntry> latest = new HashMap<>();
    firsts.stream()
        .filter(first -> !first.part().role().export() || !hasUnreadPart(first))
        .forEach(first -> latest.put(identity.apply(first), first));
    for (LedgerEntry first : firsts) {
      LedgerEntry current = latest.getOrDefault(identity.apply(first), first);
      firstById.put(first.id(), first.part().role().export() ? first : current);
      grownInto.put(first.loadId(), first.id());
      if (current.id() <= first.id()) {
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

  private boolean hasUnreadPart(LedgerEntry first) {
    return unreadParts.stream()
        .anyMatch(
            unread -> unread.part().role().firstPart() == first.loadId() && !wasReadSince(unread));
  }

  private boolean wasReadSince(LedgerEntry unread) {
    return parts.stream().anyMatch(part -> !part.unread() && replaces(part, unread));
  }

  /** A part that carries a time follows the latest first part that is not later. */
  private Optional<LedgerEntry> firstPartOf(LedgerEntry entry) {
    LoadPart part = entry.part();
    if (part.role().export() || part.dating() == Dating.OTHER_PART) {
      return Optional.ofNullable(namedFirstPart(entry));
    }
    Optional<LedgerEntry> own =
        Optional.ofNullable(
                firstsByName.getOrDefault(
                    part.role().series(), firstsByName.get(part.role().lane())))
            .map(firsts -> firsts.floorEntry(part.time()))
            .map(Map.Entry::getValue);
    LedgerEntry named = namedFirstPart(entry);
    boolean oneCounter =
        (named != null && areSiblings(entry, named))
            || own.filter(first -> countingForOthers.contains(first.id())).isPresent();
    return oneCounter ? firstPartInAnySegment(entry) : own;
  }

  /**
   * Where segments share a counter, number 1 goes to the one that writes first. Another may have
   * started to read before it.
   */
  private Optional<LedgerEntry> firstPartInAnySegment(LedgerEntry entry) {
    NavigableMap<Long, LedgerEntry> firsts =
        firstsAroundLane.computeIfAbsent(entry.part().role().lane(), lane -> firstsAround(entry));
    long time = entry.part().time();
    Optional<LedgerEntry> before =
        Optional.ofNullable(firsts.floorEntry(time)).map(Map.Entry::getValue);
    long since = before.map(first -> time - first.part().time()).orElse(Long.MAX_VALUE);
    return Optional.ofNullable(firsts.higherEntry(time))
        .map(Map.Entry::getValue)
        .filter(next -> areSiblings(entry, next))
        .filter(
            next -> {
              long until = next.part().time() - time;
              return until < Math.min(since, Segments.PAUSE)
                  && (until <= LoadTimeline.PARALLEL_WINDOW
                      || since > Segments.PAUSE
                      || next.equals(namedFirstPart(entry)));
            })
        .or(() -> before);
  }

  private NavigableMap<Long, LedgerEntry> firstsAround(LedgerEntry entry) {
    NavigableMap<Long, LedgerEntry> firsts = new TreeMap<>();
    groups.values().stream()
        .map(group -> group.get(0))
        .filter(first -> !first.origin().isStatement() && areSiblings(entry, first))
        .forEach(first -> firsts.put(first.part().time(), first));
    Optional.ofNullable(firstsByName.get(entry.part().role().lane())).ifPresent(firsts::putAll);
    return firsts;
  }

  private static boolean areSiblings(LedgerEntry one, LedgerEntry other) {
    return Segments.areSiblings(one.part().role(), other.part().role());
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
        && !wasReadSince(unread);
  }

  private static boolean replaces(LedgerEntry part, LedgerEntry old) {
    return part.id() > old.id() && part.origin().path().equals(old.origin().path());
  }
}

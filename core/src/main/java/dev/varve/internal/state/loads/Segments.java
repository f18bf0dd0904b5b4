package dev.varve.internal.state.loads;

import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.util.DatedFolders;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Joins the segments of parallel loads. DMS reads only a few segments at a time, so they may start
 * hours apart, and only a segment that is written again shows that the next load has begun.
 */
public final class Segments {

  /** A segment that starts after so long a pause may belong to the next load. */
  public static final long PAUSE = Micros.of(Duration.ofHours(12));

  /**
   * A first part, by which its series is placed.
   *
   * @param name the same for each load's version of one segment
   * @param absent whether it only states that its load has no such segment
   * @param followers the parts of other segments that carry on its count
   */
  record Start(
      long id,
      LoadPart part,
      String name,
      boolean absent,
      long modified,
      List<LedgerEntry> followers) {
    static Start of(long id, LoadPart part, Origin origin) {
      return new Start(
          id, part, nameOf(part.role()), origin.isStatement(), origin.modified(), List.of());
    }

    static Start of(LedgerEntry first) {
      return of(first.id(), first.part(), first.origin());
    }

    Start followedBy(List<LedgerEntry> parts) {
      return new Start(id, part, name, absent, modified, parts);
    }

    long time() {
      return part.time();
    }

    /** Whether both are segments, and not the same one. */
    boolean isSiblingOf(Start other) {
      return name.equals(other.name)
          ? !part.role().export() && !other.part.role().export() && (absent || other.absent)
          : areSiblings(part.role(), name, other.part.role(), other.name);
    }

    /** Whether the other's load had vanished or ended, or had this one's segment already. */
    private boolean comesAfterLoadOf(Start other) {
      Long over = part.role().overAt();
      return outlasts(other)
          || (over != null && other.time() <= over)
          || other.followers.stream()
              .anyMatch(
                  earlier -> isLaterThan(earlier) && nameOf(earlier.part().role()).equals(name));
    }

    private boolean outlasts(Start other) {
      Long gone = part.role().goneUpTo();
      return gone != null && other.id <= gone;
    }

    private boolean isLaterThan(LedgerEntry other) {
      return other.part().dating() == LoadPart.Dating.OTHER_PART
          ? modified > other.origin().modified() + LoadTimeline.PARALLEL_WINDOW
          : time() > other.part().time();
    }

    /** Itself, and a start for each segment that has no first part of its own. */
    private Stream<Start> withFollowers() {
      Map<String, Start> earliest = new TreeMap<>();
      followers.stream()
          .map(Start::of)
          .sorted(comparingLong(Start::time))
          .forEach(start -> earliest.putIfAbsent(start.name, start));
      return Stream.concat(Stream.of(this), earliest.values().stream());
    }

    /** Files that are not named as segments may still have been written side by side. */
    private boolean liesApartFrom(Start other) {
      return part.role().liesBeside(other.part.role())
          && !part.sharesKeysWith().contains(other.id)
          && !other.part.sharesKeysWith().contains(id);
    }
  }

  /**
   * A segment of an earlier load that a load has yet to write again.
   *
   * @param role that of its last first part
   * @param since the first part after which it was first missed
   */
  public record Awaited(LoadRole role, long since) implements Serializable {}

  private Segments() {}

  /**
   * The first parts of the segments that had been written whole long before the rest of their load
   * began. An earlier load may have left them, if they are empty now.
   */
  public static List<LedgerEntry> mayBeLeftOver(Load load) {
    List<List<LedgerEntry>> segments =
        load.segments().values().stream()
            .sorted(comparingLong(parts -> written(parts).getMin()))
            .toList();
    int older = 0;
    long ended = Long.MIN_VALUE;
    for (int i = 1; i < segments.size(); i++) {
      ended = Math.max(ended, written(segments.get(i - 1)).getMax());
      if (written(segments.get(i)).getMin() - ended > PAUSE) {
        older = i;
      }
    }
    return segments.subList(0, older).stream()
        .flatMap(List::stream)
        .filter(LedgerEntry::beginsLoad)
        .toList();
  }

  private static LongSummaryStatistics written(List<LedgerEntry> parts) {
    return parts.stream().mapToLong(part -> part.origin().modified()).summaryStatistics();
  }

  /** A lane without its dates. */
  public static String nameOf(LoadRole role) {
    if (role.export()) {
      return role.lane();
    }
    String prefix = FilenameUtils.getName(role.lane());
    boolean datedPrefix = withoutDate(StringUtils.stripEnd(prefix, "-_.") + "/").isEmpty();
    return withoutDate(role.lane().substring(0, role.lane().length() - prefix.length()))
        + (datedPrefix ? "" : prefix);
  }

  /** Whether the roles are those of two different segments of one table. */
  public static boolean areSiblings(LoadRole one, LoadRole other) {
    return !one.lane().equals(other.lane()) && areSiblings(one, nameOf(one), other, nameOf(other));
  }

  private static boolean areSiblings(LoadRole one, String name, LoadRole other, String otherName) {
    return !one.export()
        && !other.export()
        && !name.equals(otherName)
        && !isWholeTableOf(name, otherName)
        && !isWholeTableOf(otherName, name)
        // Neither holds if the table's own folder has moved within the source.
        && (one.liesBeside(other) || StringUtils.getCommonPrefix(name, otherName).contains("/"));
  }

  private static boolean isWholeTableOf(String name, String segment) {
    return (name.isEmpty() || name.endsWith("/")) && segment.startsWith(name);
  }

  /** A month is no load's date, but a common name for a partition. */
  private static String withoutDate(String folders) {
    DatedFolders dated = DatedFolders.of(folders);
    return dated.readings().stream().anyMatch(DatedFolders.Reading::hasDay)
        ? dated.others()
        : folders;
  }

  /**
   * Whether release 0.1.0 made other loads of these segments. It joined only those that started
   * together and shared no key, and waited for none.
   */
  public static boolean wereTakenApart(LoadTimeline timeline) {
    return timeline.loads().stream()
        .anyMatch(load -> !timeline.awaitedBy(load).isEmpty() || liesApart(load));
  }

  private static boolean liesApart(Load load) {
    List<LedgerEntry> firsts = load.parts().stream().filter(LedgerEntry::beginsLoad).toList();
    return firsts.size() > 1
        && firsts.stream()
            .anyMatch(
                first ->
                    first.part().time() > load.time() + LoadTimeline.PARALLEL_WINDOW
                        || !Collections.disjoint(
                            first.part().sharesKeysWith(), LedgerEntry.ids(firsts)));
  }

  /**
   * Takes first parts in order of time, and gives those of each load.
   *
   * @param entries all the table's input, or as much of it as is known
   */
  static List<List<Start>> intoLoads(List<Start> starts, List<LedgerEntry> entries) {
    List<List<Start>> loads = new ArrayList<>();
    List<Start> load = new ArrayList<>();
    for (Start start : starts) {
      if (!joins(start, load)) {
        List<Start> ahead = aheadOf(start, load, entries);
        load = new ArrayList<>(ahead);
        ahead.clear();
        loads.add(load);
      } else if (hasEndedBefore(start, load.get(load.size() - 1), entries)) {
        load = new ArrayList<>();
        loads.add(load);
      }
      load.add(start);
    }
    return loads;
  }

  /**
   * DMS writes no changes while it loads a table, so a file of them in a long pause ends the load.
   */
  private static boolean hasEndedBefore(Start next, Start last, List<LedgerEntry> entries) {
    return next.time() - last.time() > PAUSE
        && !next.absent()
        && !next.part().dating().isGuess()
        && !last.part().dating().isGuess()
        && changeFilesBetween(last, next, entries).findAny().isPresent();
  }

  private static Stream<LedgerEntry> changeFilesBetween(
      Start last, Start next, List<LedgerEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.holdsChanges() && entry.origin().hasDmsChangeName())
        .filter(
            entry -> last.time() < entry.contents().end() && entry.contents().end() < next.time());
  }

  /**
   * In a short pause, a database's clock that is off must not pass for a file that came between.
   */
  private static boolean mayHaveEndedBefore(Start next, Start last, List<LedgerEntry> entries) {
    return !last.part().dating().isGuess()
        && (next.time() - last.time() > PAUSE
            || changeFilesBetween(last, next, entries)
                .map(entry -> entry.origin().modified())
                .anyMatch(written -> last.modified() < written && written < next.modified()));
  }

  static boolean joins(Start start, List<Start> load) {
    boolean near =
        load.stream()
            .anyMatch(other -> start.time() - other.time() <= LoadTimeline.PARALLEL_WINDOW);
    return !load.isEmpty()
        && load.stream().noneMatch(other -> start.comesAfterLoadOf(other) || other.outlasts(start))
        && load.stream()
            .allMatch(other -> start.isSiblingOf(other) || (near && start.liesApartFrom(other)));
  }

  /**
   * The end of a load that proves to be the beginning of the next, such as a new partition that DMS
   * happened to read first. It is a view of the list.
   */
  private static List<Start> aheadOf(Start next, List<Start> load, List<LedgerEntry> entries) {
    for (int i = load.size() - 1;
        i > 0 && next.isSiblingOf(load.get(i)) && !next.comesAfterLoadOf(load.get(i));
        i--) {
      long pause = load.get(i).time() - load.get(i - 1).time();
      long lead = next.time() - load.get(i).time();
      // Segments without times of their own are given one time if they were written together.
      if ((lead == 0 && pause > 0)
          || (pause > lead && mayHaveEndedBefore(load.get(i), load.get(i - 1), entries))) {
        return load.subList(i, load.size());
      }
    }
    return new ArrayList<>();
  }

  /** For each load, the segments that the loads before it had and it lacks. */
  static List<List<Awaited>> awaited(List<List<Start>> loads) {
    List<List<Awaited>> all = new ArrayList<>();
    Map<String, Start> expected = new TreeMap<>();
    Map<String, Long> missedSince = new HashMap<>();
    for (List<Start> firsts : loads) {
      List<Start> load =
          firsts.stream().flatMap(Start::withFollowers).sorted(comparingLong(Start::time)).toList();
      // Segments that all have new names take the place of those that have vanished.
      if (load.stream().noneMatch(start -> expected.containsKey(start.name()))) {
        expected.values().removeIf(old -> firsts.stream().anyMatch(start -> start.outlasts(old)));
      }
      load.forEach(start -> expected.remove(start.name()));
      expected.values().removeIf(old -> !load.stream().allMatch(old::isSiblingOf));
      missedSince.keySet().retainAll(expected.keySet());
      long last = load.get(load.size() - 1).id();
      all.add(
          expected.values().stream()
              .map(
                  old ->
                      new Awaited(
                          old.part().role(), missedSince.computeIfAbsent(old.name(), name -> last)))
              .toList());
      load.stream()
          .filter(start -> !start.absent())
          .forEach(start -> expected.put(start.name(), start));
    }
    return all;
  }
}

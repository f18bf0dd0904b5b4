package dev.varve.internal.state.loads;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.LoadSettings;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.StampLimit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Gives each new load file its time, from the best evidence that there is. */
public final class LoadDating {
  /**
   * The longest that a load may take. A column whose times lie further apart is data, not a stamp.
   */
  public static final Duration LONGEST = Duration.ofDays(7);

  /**
   * A new load file.
   *
   * @param stamped the earliest time among its rows
   * @param named the time in its name
   * @param grownFrom for a first part that has grown, what its shorter version was
   * @param arrival null unless it is logged again
   */
  public record Candidate(
      long id,
      LoadRole role,
      Origin origin,
      @Nullable Long stamped,
      @Nullable Long named,
      @Nullable LoadPart grownFrom,
      @Nullable Arrival arrival) {
    public Candidate(
        long id, LoadRole role, Origin origin, @Nullable Long stamped, @Nullable Long named) {
      this(id, role, origin, stamped, named, null, null);
    }

    boolean first() {
      return role.firstPart() == id;
    }
  }

  /**
   * How a part was dated when it came. The clocks, settings and changes of that day are gone.
   *
   * @param time the part's, moved with the zone or the changes that it was taken from
   */
  public record Arrival(LoadPart part, long time) {}

  /**
   * What is known around the loads.
   *
   * @param newestChange among all changes so far, this batch's included
   * @param clocksAgree whether change files' modification times agree with their names
   */
  public record Surroundings(
      List<LedgerEntry> taken, @Nullable Long newestChange, boolean clocksAgree) {}

  /** Finds which of some first parts have a key in common. */
  public interface KeyOverlap {
    /** Each set names inputs that share a key. */
    List<Set<Long>> among(Set<Long> inputs);
  }

  private record FirstPart(Segments.Start start) {
    static FirstPart of(long id, LoadPart part, Origin origin) {
      return new FirstPart(Segments.Start.of(id, part, origin));
    }

    long modified() {
      return start.modified();
    }

    long id() {
      return start.id();
    }

    LoadPart part() {
      return start.part();
    }

    long loadId() {
      return requireNonNullElse(part().role().replaces(), id());
    }
  }

  private final LoadSettings settings;
  private final Surroundings surroundings;
  private final List<FirstPart> firsts = new ArrayList<>();
  private final Map<Long, LoadPart> dated = new LinkedHashMap<>();

  /** For each time that rows gave a first part when it came, the one that they give now. */
  private final Map<Long, Long> restamped = new HashMap<>();

  private LoadDating(LoadSettings settings, Surroundings surroundings) {
    this.settings = settings;
    this.surroundings = surroundings;
    LoadGroups groups = new LoadGroups(LoadTimeline.fileParts(surroundings.taken()));
    surroundings.taken().stream()
        .filter(entry -> entry.beginsLoad() && !entry.unread() && !entry.origin().isStatement())
        .forEach(entry -> firsts.add(new FirstPart(groups.startOf(entry))));
  }

  /** Candidates come in order of name, which is the order of loads that carry no time. */
  public static Map<Long, LoadPart> date(
      List<Candidate> candidates,
      LoadSettings settings,
      Surroundings surroundings,
      KeyOverlap overlap) {
    LoadDating dating = new LoadDating(settings, surroundings);
    candidates.stream().filter(c -> c.origin().isStatement()).forEach(dating::dateStatement);
    List<Candidate> heads =
        candidates.stream()
            .filter(c -> c.first() && !c.role().unread() && !c.origin().isStatement())
            .toList();
    List<Set<Long>> shared = dating.sharedKeys(heads, overlap);
    // A segment that is written again begins the load that a new one beside it belongs to.
    Set<String> known =
        dating.latestLoad().stream().map(first -> first.start().name()).collect(toSet());
    heads.stream()
        .sorted(
            comparing((Candidate head) -> head.stamped() == null && head.named() == null)
                .thenComparing(head -> head.arrival() == null)
                .thenComparing(
                    head ->
                        head.arrival() == null && !known.contains(Segments.nameOf(head.role()))))
        .forEach(head -> dating.dateFirstPart(head, shared));
    candidates.stream()
        .filter(c -> !dating.dated.containsKey(c.id()))
        .forEach(dating::dateLaterPart);
    return dating.dated;
  }

  /**
   * The sets of first parts that share a key. Only their keys tell whether files that lie side by
   * side, and are not named as segments, are one load. No others are compared.
   */
  private List<Set<Long>> sharedKeys(List<Candidate> heads, KeyOverlap overlap) {
    List<FirstPart> others = new ArrayList<>(latestLoad());
    Set<Long> inputs = new TreeSet<>();
    for (Candidate head : heads) {
      Long own = head.stamped() != null ? head.stamped() : head.named();
      FirstPart first = provisional(head, requireNonNullElse(own, 0L), List.of());
      for (FirstPart other : others) {
        if (((own != null && other.part().dating() != Dating.OTHER_PART)
                ? near(other.part().time(), own)
                : near(other.modified(), first.modified()))
            && other.part().role().liesBeside(head.role())
            && !first.start().isSiblingOf(other.start())) {
          inputs.addAll(List.of(head.id(), other.id()));
        }
      }
      others.add(first);
    }
    return inputs.isEmpty() ? List.of() : overlap.among(inputs);
  }

  /** A first part as it would be with the time of another. */
  private static FirstPart provisional(Candidate head, long time, List<Long> sharing) {
    Dating dating =
        head.stamped() == null && head.named() == null ? Dating.OTHER_PART : Dating.ROWS;
    return FirstPart.of(
        head.id(), new LoadPart(head.role(), time, dating, sharing, false), head.origin());
  }

  /** The first parts of the latest load so far. */
  private List<FirstPart> latestLoad() {
    Map<Long, FirstPart> byId = firsts.stream().collect(toMap(FirstPart::id, first -> first));
    List<List<Segments.Start>> loads =
        Segments.intoLoads(
            firsts.stream()
                .map(FirstPart::start)
                .sorted(comparingLong(Segments.Start::time))
                .toList(),
            surroundings.taken());
    return loads.isEmpty()
        ? List.of()
        : loads.get(loads.size() - 1).stream()
            .map(start -> requireNonNull(byId.get(start.id())))
            .toList();
  }

  private void dateStatement(Candidate statement) {
    dated.put(
        statement.id(),
        new LoadPart(
            statement.role(), statement.origin().modified(), Dating.MODIFIED, List.of(), false));
  }

  private void dateFirstPart(Candidate head, List<Set<Long>> shared) {
    List<Long> sharing =
        shared.stream()
            .filter(set -> set.contains(head.id()))
            .flatMap(Set::stream)
            .filter(id -> id != head.id())
            .distinct()
            .sorted()
            .toList();
    BiFunction<Long, Dating, LoadPart> at =
        (time, dating) -> new LoadPart(head.role(), time, dating, sharing, false);
    Optional<FirstPart> sibling = parallelSibling(head, sharing);
    StampLimit limit = StampLimit.now();
    long modified = limit.orClock(head.origin().modified());
    long afterLoads =
        firsts.stream()
            .mapToLong(first -> first.part().time() + 1)
            .filter(limit::allows)
            .max()
            .orElse(Long.MIN_VALUE);
    Arrival arrival = head.arrival();
    LoadPart part;
    if (head.origin().fromDatabase() && head.named() != null) {
      part = at.apply(head.named(), Dating.DATABASE);
    } else if (head.role().writtenAt() != null) {
      part = at.apply(head.role().writtenAt(), Dating.MODIFIED);
    } else if (arrival == null && head.grownFrom() != null && keepsTime(head, head.grownFrom())) {
      part = at.apply(head.grownFrom().time(), head.grownFrom().dating());
    } else if (arrival != null && arrival.part().dating() == Dating.SETTING) {
      part = at.apply(arrival.time(), Dating.SETTING);
    } else if (arrival == null && settings.time() != null) {
      part = at.apply(configuredTime(head, Micros.of(settings.time()), sibling), Dating.SETTING);
    } else if (head.stamped() != null) {
      part = at.apply(head.stamped(), Dating.ROWS);
      if (arrival != null) {
        restamped.put(arrival.time(), head.stamped());
      }
    } else if (head.named() != null) {
      part = at.apply(head.named(), Dating.NAME);
    } else if (arrival != null && arrival.part().dating() != Dating.ROWS) {
      part = at.apply(keptTime(head, arrival), arrival.part().dating());
    } else if (sibling.isPresent() && !startsLater(head, sibling.get())) {
      Dating dating = sibling.get().part().dating();
      part =
          at.apply(sibling.get().part().time(), dating == Dating.ROWS ? Dating.OTHER_PART : dating);
    } else if (surroundings.clocksAgree()) {
      part = at.apply(modified, Dating.MODIFIED);
    } else if (firsts.isEmpty()) {
      part = at.apply(0L, Dating.EPOCH);
    } else if (surroundings.newestChange() != null) {
      part = at.apply(Math.max(afterLoads, surroundings.newestChange() + 1), Dating.AFTER_CHANGES);
    } else {
      part = at.apply(Math.max(afterLoads, modified), Dating.MODIFIED);
    }
    firsts.add(FirstPart.of(head.id(), part, head.origin()));
    dated.put(head.id(), part);
  }

  /** Whether trusted modification times give a segment a start of its own. */
  private boolean startsLater(Candidate head, FirstPart sibling) {
    return surroundings.clocksAgree()
        && sibling.part().dating() == Dating.MODIFIED
        && !near(sibling.modified(), head.origin().modified());
  }

  /** A load that grows keeps its time, unless the whole part has better evidence. */
  private boolean keepsTime(Candidate head, LoadPart shorter) {
    return shorter.dating() == Dating.SETTING
        || (settings.time() == null && head.stamped() == null && head.named() == null);
  }

  /** A time that was taken from another load stays with that load, or behind it. */
  private long keptTime(Candidate head, Arrival arrival) {
    return switch (arrival.part().dating()) {
      case OTHER_PART -> restamped.getOrDefault(arrival.time(), arrival.time());
      case AFTER_CHANGES ->
          firsts.stream()
              .filter(
                  first -> first.id() < head.id() && first.part().dating() != Dating.AFTER_CHANGES)
              .mapToLong(first -> first.part().time() + 1)
              .reduce(arrival.time(), Math::max);
      default -> arrival.time();
    };
  }

  /**
   * The time from {@code load_time}, unless it dates another load. Left over from that one, it
   * would put this load before changes that it already holds.
   */
  private long configuredTime(Candidate head, long time, Optional<FirstPart> sibling) {
    boolean used = firsts.stream().anyMatch(first -> first.part().time() == time);
    if (used && sibling.filter(first -> first.part().time() == time).isEmpty()) {
      throw VarveException.failed(
          "%s begins a new load, but load_time (%s) dates another load already. Set it to the new"
              + " load's time, or remove it.%s",
          head.origin().path(),
          settings.time(),
          BadLoads.advice("TABLE", List.of(head.origin().path())));
    }
    return time;
  }

  /** The last first part of the latest load, if this one can be a further segment of that. */
  private Optional<FirstPart> parallelSibling(Candidate head, List<Long> sharing) {
    List<FirstPart> latest = head.role().export() ? List.of() : latestLoad();
    if (latest.isEmpty()) {
      return Optional.empty();
    }
    FirstPart last = latest.get(latest.size() - 1);
    boolean together =
        latest.stream().anyMatch(first -> near(first.modified(), head.origin().modified()));
    long time = last.part().time() + (together ? 0 : LoadTimeline.PARALLEL_WINDOW + 1);
    return Optional.of(last)
        .filter(
            sibling ->
                Segments.joins(
                    provisional(head, time, sharing).start(),
                    latest.stream().map(FirstPart::start).toList()));
  }

  private void dateLaterPart(Candidate part) {
    Optional<FirstPart> head =
        firsts.stream().filter(f -> f.loadId() == part.role().firstPart()).findFirst();
    LoadPart first = head.map(FirstPart::part).orElse(null);
    long time = first == null ? 0 : first.time();
    Dating dating = Dating.OTHER_PART;
    Arrival arrival = part.arrival();
    if (first != null && !part.role().unread()) {
      boolean configured =
          arrival == null ? settings.time() != null : first.dating() == Dating.SETTING;
      if (part.stamped() != null
          && (first.dating() == Dating.ROWS || (part.role().export() && !configured))) {
        time = part.stamped();
        dating = Dating.ROWS;
      } else if (part.named() != null && first.dating() == Dating.NAME) {
        time = part.named();
        dating = Dating.NAME;
      } else if ((arrival == null
              ? surroundings.clocksAgree() || first.role().writtenAt() != null
              : arrival.part().dating() == Dating.MODIFIED
                  && arrival.part().time() == part.origin().modified())
          && !part.role().export()
          && first.dating() == Dating.MODIFIED
          && part.origin().modified() < time - LoadTimeline.PARALLEL_WINDOW) {
        time = part.origin().modified();
        dating = Dating.MODIFIED;
      } else if (isLongBefore(part, head.orElseThrow())) {
        time = timeOfLeftOver(part);
        dating = Dating.MODIFIED;
      }
    }
    dated.put(part.id(), new LoadPart(part.role(), time, dating, List.of(), false));
  }

  /**
   * No copy writes a load's parts so far out of order, so even untrusted times show a left-over.
   */
  private static boolean isLongBefore(Candidate part, FirstPart first) {
    Dating dating = first.part().dating();
    return !part.role().export()
        && (dating == Dating.MODIFIED || dating.isGuess())
        && (part.arrival() == null || part.arrival().part().dating() == Dating.MODIFIED)
        && part.origin().modified() < StampLimit.now().orClock(first.modified()) - Segments.PAUSE;
  }

  /**
   * That of the load which it was written with or, if that was never seen, one before all loads.
   */
  private long timeOfLeftOver(Candidate part) {
    long modified = part.origin().modified();
    return firsts.stream()
        .filter(
            first -> first.modified() <= modified && modified <= first.modified() + Segments.PAUSE)
        .mapToLong(first -> first.part().time())
        .max()
        .orElseGet(
            () ->
                firsts.stream().mapToLong(first -> first.part().time()).min().orElseThrow()
                    - Segments.PAUSE);
  }

  private static boolean near(long one, long other) {
    return Math.abs(one - other) <= LoadTimeline.PARALLEL_WINDOW;
  }
}

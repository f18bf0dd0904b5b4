package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.RepeatedHour;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retraction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts local stamps in their pass of the hour that autumn repeats. That depends on a whole stream,
 * so a batch's rows are judged together with the logged ones.
 */
public final class RepeatedHours {
  private static final long DAY = Micros.of(Duration.ofDays(1));

  private final Session session;
  private final TableSettings settings;
  private final PathTimes paths;
  private final @Nullable TableLog log;
  private final Function<List<LedgerEntry>, Map<Long, InputFields>> fields;

  /**
   * @param log null if no logged rows count beside the batch's
   * @param fields gives those of some of its entries, by id
   */
  public RepeatedHours(
      Session session,
      TableName table,
      TableSettings settings,
      @Nullable TableLog log,
      Function<List<LedgerEntry>, Map<Long, InputFields>> fields) {
    this.session = session;
    this.settings = settings;
    this.paths = new PathTimes(table, settings);
    this.log = log;
    this.fields = fields;
  }

  /** Whether a table's stamps can lie in such an hour at all. */
  public static boolean arePossible(TableSettings settings) {
    return settings.capture().time() != null
        && !settings.capture().zone().getRules().isFixedOffset();
  }

  /** For a table's next batch. */
  static RepeatedHours of(Session session, Catalog catalog, Ingest.Base base, Delivery delivery) {
    TableLog log =
        base.changelog() == null || delivery.replayed() != null || !arePossible(base.settings())
            ? null
            : TableLog.of(
                    session,
                    catalog,
                    base.name(),
                    base.changelog(),
                    requireNonNull(base.state()).known(base.entries(), base.retractions()))
                .with(delivery.retraction());
    return new RepeatedHours(
        session,
        base.name(),
        base.settings(),
        log,
        entries -> new Ledger(catalog).fields(session, base.name(), entries));
  }

  /**
   * The slices, with each stamp in its pass.
   *
   * @throws EarlierTimesMove if they, or the batch's retraction, put a logged row in another pass
   */
  List<CheckedSlice> settle(List<CheckedSlice> slices, Delivery delivery, Remarks remarks) {
    if (!arePossible(settings)) {
      return slices;
    }
    Map<RepeatedHour, Set<Long>> inputs = inputsByHour(slices);
    Retraction retraction = delivery.retraction();
    if (log != null && retraction != null) {
      hoursOf(InputPart.entriesOf(retraction.parts(), log.taken()))
          .forEach(hour -> inputs.putIfAbsent(hour, Set.of()));
    }
    List<CheckedSlice> settled = new ArrayList<>(slices);
    inputs.forEach(
        (hour, ids) -> {
          LocalStamps stamps = new LocalStamps(settings, hour);
          Predicate<CheckedSlice> reaches =
              checked ->
                  LocalStamps.mayBeIn(checked)
                      && !Collections.disjoint(Input.ids(checked.slice().inputs()), ids);
          List<Input> unlogged =
              delivery.inputs().stream().filter(input -> ids.contains(input.id())).toList();
          FileStreams files = streams(hour, unlogged);
          List<Rows> rows = slices.stream().filter(reaches).map(stamps::of).toList();
          Set<Long> moved = new HashSet<>();
          Optional<ClockSteps> steps = judge(hour, files, loads(hour, unlogged), rows, moved);
          if (!moved.isEmpty()) {
            throw new EarlierTimesMove();
          }
          steps.ifPresent(
              found -> {
                noteUnsettled(files, remarks);
                settled.replaceAll(
                    checked -> reaches.test(checked) ? inPasses(checked, stamps, found) : checked);
              });
        });
    return settled;
  }

  /** The logged inputs that have a stamp in the wrong pass, by id. */
  public Set<Long> misread() {
    Set<Long> inputs = new HashSet<>();
    if (log != null && arePossible(settings)) {
      hoursOf(log.entries())
          .forEach(
              hour ->
                  judge(hour, streams(hour, List.of()), loads(hour, List.of()), List.of(), inputs));
    }
    return inputs;
  }

  /** Adds to {@code misread}. Empty if the hour has no local stamps. */
  @CanIgnoreReturnValue
  private Optional<ClockSteps> judge(
      RepeatedHour hour,
      FileStreams files,
      LoadPasses loads,
      List<Rows> unlogged,
      Set<Long> misread) {
    List<Rows> all = new ArrayList<>();
    unlogged.forEach(rows -> all.add(rows.with(SelectList.of().with("logged", Sql.FALSE))));
    List<LedgerEntry> entries = loggedIn(hour);
    if (!entries.isEmpty()) {
      all.add(
          new LocalStamps(settings, hour)
              .of(requireNonNull(log), entries, fields.apply(entries))
              .with(SelectList.of().with("logged", Sql.TRUE)));
    }
    if (all.isEmpty()) {
      return Optional.empty();
    }
    Relation stamps =
        session.keep(
            "stamps",
            TaskRunner.of(session).gather("dating", Rows.union(all), (task, some) -> some));
    ClockSteps steps = new ClockSteps(session, hour, files, loads, stamps);
    session.forEach(
        Sql.of(
            "SELECT DISTINCT input FROM %s WHERE logged AND stamp <> %s",
            stamps.with(steps.located(Sql.TRUE)), steps.stamp()),
        row -> misread.add(row.getLong(1)));
    boolean any = session.count(stamps) > 0;
    session.drop(stamps);
    return any ? Optional.of(steps) : Optional.empty();
  }

  private static CheckedSlice inPasses(CheckedSlice checked, LocalStamps stamps, ClockSteps steps) {
    SelectList message = LocalStamps.message(checked);
    SelectList located = steps.located(stamps.isOne(checked));
    List<String> added = Stream.concat(message.names().stream(), located.names().stream()).toList();
    Sql stamp = steps.stamp();
    Slice slice = checked.slice();
    return new CheckedSlice(
        slice.with(
            slice
                .rows()
                .with(message)
                .with(located)
                .map((task, rows) -> rows.replacing("stamp", stamp).without(added))),
        checked.values(),
        checked.times(),
        checked.roles(),
        checked.stamps());
  }

  private void noteUnsettled(FileStreams files, Remarks remarks) {
    if (files.unsettled().size() > 1 && settings.capture().sequence().isEmpty()) {
      remarks.note(
          ("%s are named for the hour that autumn repeats, and their modification times do not show"
                  + " in which pass they were written. They count in the order of their names; a"
                  + " 'sequence' would settle it.")
              .formatted(Remarks.some(files.unsettled())));
    }
  }

  private Map<RepeatedHour, Set<Long>> inputsByHour(List<CheckedSlice> slices) {
    Map<RepeatedHour, Set<Long>> inputs = new LinkedHashMap<>();
    List<Rows> rows =
        slices.stream()
            .filter(LocalStamps::mayBeIn)
            .map(checked -> checked.slice().rows().select("input", "stamp"))
            .toList();
    if (rows.isEmpty()) {
      return inputs;
    }
    Relation days =
        TaskRunner.of(session)
            .gather(
                "dating",
                Rows.union(rows),
                (task, some) ->
                    some.with(SelectList.of().with("day", Sql.of("stamp // %s", number(DAY))))
                        .groupedBy(
                            List.of("input", "day"),
                            SelectList.of()
                                .with("earliest", Sql.of("min(stamp)"))
                                .with("latest", Sql.of("max(stamp)"))));
    session.forEach(
        Sql.of("SELECT input, earliest, latest FROM %s WHERE day IS NOT NULL", days),
        row -> {
          for (RepeatedHour hour : between(row.getLong(2), row.getLong(3))) {
            inputs.computeIfAbsent(hour, none -> new HashSet<>()).add(row.getLong(1));
          }
        });
    return inputs;
  }

  private List<RepeatedHour> hoursOf(List<LedgerEntry> entries) {
    return entries.stream()
        .filter(entry -> entry.contents().logged() > 0)
        .flatMap(entry -> between(entry.contents().earliest(), entry.contents().latest()).stream())
        .distinct()
        .toList();
  }

  /** A stamp that is far in the future is a reject, whichever pass it lies in. */
  private List<RepeatedHour> between(long from, long to) {
    long last = Micros.now() + 2 * DAY;
    return from > last
        ? List.of()
        : RepeatedHour.between(from, Math.min(to, last), settings.capture().zone());
  }

  private List<LedgerEntry> loggedIn(RepeatedHour hour) {
    return log == null
        ? List.of()
        : log.entries().stream()
            .filter(entry -> entry.contents().logged() > 0 && LocalStamps.mayBeIn(entry.origin()))
            .filter(entry -> hour.meets(entry.contents().earliest(), entry.contents().latest()))
            .toList();
  }

  private LoadPasses loads(RepeatedHour hour, List<Input> unlogged) {
    LoadPasses loads = new LoadPasses(hour);
    loggedIn(hour).stream()
        .filter(entry -> entry.load() != null)
        .forEach(entry -> loads.add(entry.id(), entry.part().role(), entry.origin()));
    unlogged.stream()
        .filter(input -> input.load() != null)
        .forEach(input -> loads.add(input.id(), requireNonNull(input.load()), input.origin()));
    return loads;
  }

  private FileStreams streams(RepeatedHour hour, List<Input> unlogged) {
    Map<Long, Origin> files = new HashMap<>();
    loggedIn(hour).stream()
        .filter(entry -> entry.load() == null)
        .forEach(entry -> files.put(entry.id(), entry.origin()));
    unlogged.stream()
        .filter(input -> input.load() == null)
        .forEach(input -> files.put(input.id(), input.origin()));
    files.values().removeIf(origin -> !origin.isFile());
    return new FileStreams(files, hour, paths);
  }
}

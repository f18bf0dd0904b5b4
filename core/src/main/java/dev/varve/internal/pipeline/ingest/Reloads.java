package dev.varve.internal.pipeline.ingest;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.RepeatIndex;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.RepeatedSets;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.RowSet;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch's rows to the changelog, less those of a reload that only repeat the load before.
 * It goes through the reloads in their order, since each may be the next one's load before.
 */
public final class Reloads {
  /** With more reloads than this, the batch's rows are decoded once and kept. */
  private static final int FEW_RELOADS = 2;

  /**
   * What was written.
   *
   * @param parts those of all loads, where the compared ones say what they repeat
   * @param repeated by input, the figures of the rows that were left out
   */
  record Written(List<NewFile> files, Map<Long, LoadPart> parts, Map<Long, InputStats> repeated) {
    void describe(Remarks remarks) {
      long rows = repeated.values().stream().mapToLong(InputStats::logged).sum();
      if (rows > 0) {
        remarks.note(
            "The load before had %s of these rows, which the changelog does not store again."
                .formatted(Words.number(rows)));
      }
    }
  }

  /** A load, those of its parts that are to be compared now, and the load to compare them with. */
  private record Reload(Load load, List<LedgerEntry> parts, Load previous) {}

  private final Session session;
  private final TaskRunner runner;
  private final TableSettings settings;
  private final BatchWriter writer;
  private final RowContents contents;
  private final RepeatIndex index;
  private final boolean replay;

  Reloads(
      Session session,
      TableSettings settings,
      BatchWriter writer,
      RowContents contents,
      RepeatIndex index,
      boolean replay) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.settings = settings;
    this.writer = writer;
    this.contents = contents;
    this.index = index;
    this.replay = replay;
  }

  /** Whether a changelog stores the whole of some reload, because nothing has compared it yet. */
  public static boolean anyUncompared(TableLog log, TableSettings settings) {
    return log.timeline().loads().stream()
        .filter(load -> previous(load, log.timeline(), settings).isPresent())
        .flatMap(load -> load.parts().stream())
        .anyMatch(part -> isComparable(part) && Repeats.of(part) == null);
  }

  /**
   * @param rows as {@link TypedSlice#rows} gives them; null if there are none
   * @param counted the committed entries that count, and those expected of the batch's loads
   * @param committed holds no row of the batch's inputs
   */
  Written write(
      @Nullable Rows rows,
      List<Input> inputs,
      Map<Long, LoadPart> parts,
      List<LedgerEntry> counted,
      Changelog committed) {
    Written written = new Written(new ArrayList<>(), new HashMap<>(), new HashMap<>());
    parts.forEach((id, part) -> written.parts().put(id, part.with(null)));
    if (rows == null) {
      return written;
    }
    LoadTimeline timeline = LoadTimeline.of(parts.isEmpty() ? List.of() : counted);
    Set<Long> whole = new TreeSet<>(Input.ids(inputs));
    List<Reload> reloads = new ArrayList<>();
    for (Load load : timeline.loads()) {
      List<LedgerEntry> own =
          load.parts().stream()
              .filter(part -> whole.contains(part.id()) && isComparable(part))
              .toList();
      Optional<Load> previous = previous(load, timeline, settings);
      if (!own.isEmpty() && previous.isPresent()) {
        reloads.add(new Reload(load, own, previous.get()));
        own.forEach(part -> whole.remove(part.id()));
      }
    }
    if (reloads.isEmpty()) {
      written.files().addAll(writer.changelog(rows, contents.maps(), parts));
      return written;
    }
    Rows source = reloads.size() > FEW_RELOADS ? runner.keep("batch", rows) : rows;
    if (!whole.isEmpty()) {
      written
          .files()
          .addAll(writer.changelog(among(source, InputIds.listed(whole)), contents.maps(), parts));
    }
    for (Reload reload : reloads) {
      write(
          source,
          reload,
          committed.with(List.copyOf(written.files()), inputs.get(0).id()),
          written);
    }
    return written;
  }

  private void write(Rows batch, Reload reload, Changelog changelog, Written written) {
    Load load = reload.load();
    List<LedgerEntry> own = reload.parts();
    Load previous = compared(reload.previous(), written);
    Rows rows = among(batch, InputIds.of(own));
    Map<LedgerEntry, LedgerEntry> counterparts = counterparts(own, load, previous);
    List<LedgerEntry> earlierParts =
        load.parts().stream().filter(part -> !counterparts.containsKey(part)).toList();
    RowMatcher matcher =
        new RowMatcher(
            session,
            contents,
            index,
            changelog,
            index.sets().of(earlierParts),
            settings.key().isEmpty() || previous.hasDuplicates() || isUnchecked(previous));
    RowMatcher.Matches matches = matcher.match(rows, competing(rows, load), counterparts, previous);
    long repeats = matches.repeated().values().stream().mapToLong(RowSet::size).sum();
    if (repeats < TableLog.rows(own)) {
      written.files().addAll(writer.changelog(matches.others(), contents.maps(), written.parts()));
    }
    // Only a load that is compared at once, and with a committed one, is merged by its difference.
    if (!contents.key().aliases().isEmpty()
        && !isUnchecked(previous)
        && index.sets().of(earlierParts).isEmpty()) {
      index.setWithdrawnKeys(load, previous, matcher.withdrawnKeys(previous));
    }
    matcher.release();
    Map<Long, PartFigures> figures =
        PartFigures.of(session, rows, contents, written.parts(), replay);
    counterparts.forEach(
        (part, before) -> {
          RowSet set = matches.repeated().getOrDefault(part.id(), RowSet.EMPTY);
          RepeatedSets.Encoded encoded = index.sets().encode(set, before);
          PartFigures all = figures.getOrDefault(part.id(), PartFigures.NONE);
          LoadPart compared =
              part.part().with(encoded.with(all.batch(), all.ingestedAt(), all.stamp()));
          written.parts().put(part.id(), compared);
          if (!set.isEmpty()) {
            index.sets().add(part.with(compared), encoded);
            written.repeated().put(part.id(), all.asStats(set.size(), part.contents()));
          }
        });
  }

  /** A load of this batch has not been searched for duplicates yet. */
  private boolean isUnchecked(Load load) {
    return load.hasPartIn(contents.state().attempt().batch());
  }

  /**
   * Where rows may compete for a key, their stamps and places decide, so all of them are stored.
   */
  private Optional<KeySet> competing(Rows rows, Load load) {
    if (settings.key().isEmpty()
        || !(settings.loads().keepLatestDuplicate() || load.segments().size() > 1)) {
      return Optional.empty();
    }
    Key key = Key.of(contents.state().schema(), settings.key());
    Rows keys =
        runner.keepByKey(
            "competing",
            key,
            List.of(rows.select(key.selected())),
            all ->
                Relation.ofQuery(
                    Sql.of(
                        "SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1", key, all.get(0)),
                    key.selected().names()));
    return runner.count(keys) == 0 ? Optional.empty() : Optional.of(new KeySet(runner, key, keys));
  }

  private static Rows among(Rows rows, InputIds inputs) {
    return rows.where(inputs.contains(Sql.of("input")));
  }

  /** A load of this batch, as it is once it has been compared. */
  private static Load compared(Load load, Written written) {
    return new Load(
        load.period(),
        load.time(),
        load.parts().stream()
            .map(
                part ->
                    written.parts().containsKey(part.id())
                        ? part.with(requireNonNull(written.parts().get(part.id())))
                        : part)
            .toList(),
        load.whole());
  }

  /** For some parts of a load, the part that had the same place in the load before. */
  private static Map<LedgerEntry, LedgerEntry> counterparts(
      List<LedgerEntry> own, Load load, Load previous) {
    Comparator<LedgerEntry> byPath = comparing(part -> part.origin().path());
    List<LedgerEntry> now =
        load.parts().stream().filter(Reloads::isComparable).sorted(byPath).toList();
    List<LedgerEntry> before =
        previous.parts().stream().filter(Reloads::isComparable).sorted(byPath).toList();
    Map<String, LedgerEntry> named = new HashMap<>();
    before.forEach(part -> named.put(part.origin().path(), part));
    Set<LedgerEntry> wanted = Set.copyOf(own);
    Map<LedgerEntry, LedgerEntry> pairs = new LinkedHashMap<>();
    for (int i = 0; i < now.size(); i++) {
      if (wanted.contains(now.get(i))) {
        pairs.put(
            now.get(i),
            named.getOrDefault(
                now.get(i).origin().path(), before.get(Math.min(i, before.size() - 1))));
      }
    }
    return pairs;
  }

  /**
   * The load to compare with. Under {@code mode: append} no row is a repeat, since each one stays.
   */
  static Optional<Load> previous(Load load, LoadTimeline timeline, TableSettings settings) {
    for (int i = load.period() - 2; i >= 0 && settings.mode() != TableSettings.Mode.APPEND; i--) {
      if (timeline.loads().get(i).parts().stream().anyMatch(Reloads::isComparable)) {
        return Optional.of(timeline.loads().get(i));
      }
    }
    return Optional.empty();
  }

  /**
   * A snapshot's rows, and those of a database's copy, have positions in a log that must be kept. A
   * shard's loads do not follow each other on the timeline, as runs of repeats must.
   */
  private static boolean isComparable(LedgerEntry part) {
    return part.load() != null
        && part.origin().shard() == null
        && part.retryOf() == null
        && part.origin().isFile()
        && part.contents().logged() > 0;
  }
}

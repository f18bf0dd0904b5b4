package dev.varve.internal.exec;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings rows together by their place, through files in the staging folder. Unlike a shuffle on the
 * executors' disks, it outlives any of them, and shows how large each share is before a task gets
 * it.
 *
 * <p>A task deals its rows into a bounded number of blocks, and shares that are still too large are
 * dealt again. So the number of blocks grows with the rows, not with their square.
 */
final class Shuffle {
  private static final int MOST_HANDS = 512;

  /** The rows of each input whose places are from {@code from} up to {@code to}. */
  record Share(long from, long to, List<Rows> inputs) {
    Size size() {
      return Size.sum(inputs, Rows::size);
    }
  }

  /** How large a share should be. */
  interface Rule {
    /** How many tasks it would fill. */
    double load(long from, long to, Size size);

    /** Whether dealing a share again is pointless, since it holds most of what it came from. */
    boolean isLump(Size share, Size source);
  }

  private record Deal(
      int share, int input, Rows rows, long from, long step, long hands, boolean sample) {}

  private record Hand(long number, long from, Size size) {}

  /** {@code sample} is the input without rows, if it was asked for. */
  private record Dealt(FileHandle file, List<Hand> hands, @Nullable StoredRows sample) {}

  private record Pile(long from, long to, List<List<StoredRows.Block>> blocks) {
    Size size() {
      return Size.sum(blocks, some -> Size.sum(some, StoredRows.Block::size));
    }
  }

  private final TaskRunner runner;
  private final String name;
  private final TaskRunner.Values place;
  private final Rule rule;
  private final Map<Integer, StoredRows> samples = new HashMap<>();
  private final List<FileHandle> files = new ArrayList<>();

  Shuffle(TaskRunner runner, String name, TaskRunner.Values place, Rule rule) {
    this.runner = runner;
    this.name = name;
    this.place = place;
    this.rule = rule;
  }

  /**
   * The shares that have rows, or one if none has. {@code expected} need only be near the truth.
   */
  List<Share> of(Share whole, Size expected) {
    List<Pile> settled = new ArrayList<>();
    List<Share> open = List.of(whole);
    List<Size> sizes = List.of(expected);
    for (boolean first = true; !open.isEmpty(); first = false) {
      List<List<Pile>> piles = deal(open, sizes);
      List<Share> again = new ArrayList<>();
      for (int i = 0; i < piles.size(); i++) {
        for (Pile pile : piles.get(i)) {
          // A little too much costs less than another pass.
          if (rule.load(pile.from, pile.to, pile.size()) <= 1.5
              || pile.to - pile.from == 1
              || (!first && rule.isLump(pile.size(), sizes.get(i)))) {
            settled.add(pile);
          } else {
            again.add(share(pile));
          }
        }
      }
      open = again;
      sizes = again.stream().map(Share::size).toList();
    }
    return settled.isEmpty()
        ? List.of(share(emptyPile(whole.from, whole.to, whole.inputs.size())))
        : joined(settled).stream().map(this::share).toList();
  }

  /** The files that hold the shares. */
  List<FileHandle> files() {
    return files;
  }

  private List<List<Pile>> deal(List<Share> shares, List<Size> sizes) {
    List<Deal> deals = new ArrayList<>();
    for (int i = 0; i < shares.size(); i++) {
      Share share = shares.get(i);
      double load = rule.load(share.from, share.to, sizes.get(i));
      long hands = Math.max(1, Math.min(MOST_HANDS, (long) Math.ceil(load)));
      long step = 1 + (share.to - share.from - 1) / hands;
      for (int input = 0; input < share.inputs.size(); input++) {
        boolean sample = !samples.containsKey(input);
        for (Rows piece : runner.pieces(share.inputs.get(input))) {
          deals.add(new Deal(i, input, piece, share.from, step, hands, sample));
          sample = false;
        }
      }
    }
    TaskRunner.Values where = place;
    List<Dealt> results =
        runner.map(
            name + " (sorting out)",
            deals,
            deal -> deal.rows.size(),
            (session, deal) -> run(session, deal, where));

    List<NavigableMap<Long, Pile>> piles = new ArrayList<>();
    shares.forEach(share -> piles.add(new TreeMap<>()));
    for (int i = 0; i < deals.size(); i++) {
      Deal deal = deals.get(i);
      Dealt dealt = results.get(i);
      Share share = shares.get(deal.share);
      files.add(dealt.file);
      if (dealt.sample != null) {
        samples.put(deal.input, dealt.sample);
      }
      for (Hand hand : dealt.hands) {
        long from = deal.from + hand.number * deal.step;
        piles
            .get(deal.share)
            .computeIfAbsent(
                from,
                start ->
                    emptyPile(start, Math.min(share.to, start + deal.step), share.inputs.size()))
            .blocks
            .get(deal.input)
            .add(new StoredRows.Block(dealt.file, hand.from, hand.size));
      }
    }
    return piles.stream().map(own -> List.copyOf(own.values())).toList();
  }

  /** The blocks go end to end into one file, since an object store charges by the file. */
  private static Dealt run(Session session, Deal deal, TaskRunner.Values place) {
    String rows = deal.rows.sql(session);
    String hand = "(%s - %d) // %d".formatted(place.sql(session), deal.from, deal.step);
    Path file = session.scratch().next(".blocks");
    List<Hand> hands = new ArrayList<>();
    try (OutputStream out = Files.newOutputStream(file)) {
      long end = 0;
      for (Map.Entry<Long, List<StoredRows.Block>> dealt :
          Partitioner.deal(session, rows, hand, deal.hands).entrySet()) {
        for (StoredRows.Block block : dealt.getValue()) {
          long bytes = Files.copy(block.file().path(), out);
          hands.add(new Hand(dealt.getKey(), end, new Size(block.size().rows(), bytes)));
          end += bytes;
          Files.delete(block.file().path());
        }
      }
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
    return new Dealt(
        new FileHandle.Local(file),
        hands,
        deal.sample ? StoredRows.write(session, "FROM " + rows + " LIMIT 0") : null);
  }

  /** Small neighbours share a task. */
  private List<Pile> joined(List<Pile> piles) {
    List<Pile> joined = new ArrayList<>();
    for (Pile pile : piles.stream().sorted(comparingLong(Pile::from)).toList()) {
      Pile last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last == null || rule.load(last.from, pile.to, last.size().plus(pile.size())) > 1) {
        joined.add(pile);
        continue;
      }
      for (int input = 0; input < pile.blocks.size(); input++) {
        last.blocks.get(input).addAll(pile.blocks.get(input));
      }
      joined.set(joined.size() - 1, new Pile(last.from, pile.to, last.blocks));
    }
    return joined;
  }

  private Share share(Pile pile) {
    List<Rows> inputs = new ArrayList<>();
    for (List<StoredRows.Block> blocks : pile.blocks) {
      inputs.add(
          blocks.isEmpty() ? requireNonNull(samples.get(inputs.size())) : new StoredRows(blocks));
    }
    return new Share(pile.from, pile.to, inputs);
  }

  private static Pile emptyPile(long from, long to, int inputs) {
    return new Pile(
        from, to, Stream.<List<StoredRows.Block>>generate(ArrayList::new).limit(inputs).toList());
  }
}

package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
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
 * Partitions rows by their place, a number that is computed for each row, through files in the
 * staging folder. Unlike a shuffle on the executors' disks, it outlives any of them, and shows how
 * large each partition is before a task gets it.
 *
 * <p>A map task writes its rows as a bounded number of shuffle blocks, and partitions that are
 * still too large are split again. So the number of blocks grows with the rows, not with their
 * square.
 */
final class Shuffle {
  private static final int MAX_FAN_OUT = 512;

  /** The rows of each input whose places are from {@code from} up to {@code to}. */
  record Partition(long from, long to, List<Rows> inputs) implements Serializable {
    Size size() {
      return Size.sum(inputs, Rows::size);
    }
  }

  /** Decides how large a partition may be. */
  interface Sizing {
    /** How many tasks a partition of this size would fill. */
    double load(long from, long to, Size size);

    /**
     * Whether a partition holds most of the rows that it came from, so that another split is
     * futile.
     */
    boolean isSkewed(Size partition, Size source);
  }

  /** Splits one piece of an input into {@code fanOut} partitions of {@code step} places each. */
  private record MapTask(
      int partition, int input, Rows rows, long from, long step, long fanOut, boolean sample)
      implements Serializable {}

  /** A block of a map task's file: the partition that it belongs to, and where it begins. */
  private record ShuffleBlock(long partition, long from, Size size) implements Serializable {}

  /** What a map task wrote. {@code sample} is the input without rows, if it was asked for. */
  private record MapOutput(FileHandle file, List<ShuffleBlock> blocks, @Nullable StoredRows sample)
      implements Serializable {}

  /** The blocks that have been written for a partition, by input. */
  private record PartitionBlocks(long from, long to, List<List<StoredRows.Block>> blocks) {
    Size size() {
      return Size.sum(blocks, some -> Size.sum(some, StoredRows.Block::size));
    }
  }

  private final TaskRunner runner;
  private final String name;
  private final TaskRunner.Values place;
  private final Sizing sizing;
  private final Map<Integer, StoredRows> samples = new HashMap<>();
  private final List<FileHandle> files = new ArrayList<>();

  Shuffle(TaskRunner runner, String name, TaskRunner.Values place, Sizing sizing) {
    this.runner = runner;
    this.name = name;
    this.place = place;
    this.sizing = sizing;
  }

  /**
   * Runs the shuffle. Gives the partitions that have rows, or one if none has. {@code expected}
   * need only be near the truth.
   */
  List<Partition> of(Partition whole, Size expected) {
    List<PartitionBlocks> settled = new ArrayList<>();
    List<Partition> open = List.of(whole);
    List<Size> sizes = List.of(expected);
    for (boolean first = true; !open.isEmpty(); first = false) {
      List<List<PartitionBlocks>> parts = split(open, sizes);
      List<Partition> again = new ArrayList<>();
      for (int i = 0; i < parts.size(); i++) {
        for (PartitionBlocks part : parts.get(i)) {
          // A little too much costs less than another pass.
          if (sizing.load(part.from, part.to, part.size()) <= 1.5
              || part.to - part.from == 1
              || (!first && sizing.isSkewed(part.size(), sizes.get(i)))) {
            settled.add(part);
          } else {
            again.add(withRows(part));
          }
        }
      }
      open = again;
      sizes = again.stream().map(Partition::size).toList();
    }
    return settled.isEmpty()
        ? List.of(withRows(noBlocks(whole.from, whole.to, whole.inputs.size())))
        : coalesced(settled).stream().map(this::withRows).toList();
  }

  /** The files that hold the partitions. */
  List<FileHandle> files() {
    return files;
  }

  private List<List<PartitionBlocks>> split(List<Partition> partitions, List<Size> sizes) {
    List<MapTask> tasks = new ArrayList<>();
    for (int i = 0; i < partitions.size(); i++) {
      Partition partition = partitions.get(i);
      double load = sizing.load(partition.from, partition.to, sizes.get(i));
      long fanOut = Math.max(1, Math.min(MAX_FAN_OUT, (long) Math.ceil(load)));
      long step = 1 + (partition.to - partition.from - 1) / fanOut;
      for (int input = 0; input < partition.inputs.size(); input++) {
        boolean sample = !samples.containsKey(input);
        for (Rows piece : runner.pieces(partition.inputs.get(input))) {
          tasks.add(new MapTask(i, input, piece, partition.from, step, fanOut, sample));
          sample = false;
        }
      }
    }
    TaskRunner.Values where = place;
    List<MapOutput> results =
        runner.map(
            name + " (shuffle)",
            tasks,
            task -> task.rows.size(),
            (session, task) -> run(session, task, where));

    List<NavigableMap<Long, PartitionBlocks>> parts = new ArrayList<>();
    partitions.forEach(partition -> parts.add(new TreeMap<>()));
    for (int i = 0; i < tasks.size(); i++) {
      MapTask task = tasks.get(i);
      MapOutput output = results.get(i);
      Partition partition = partitions.get(task.partition);
      files.add(output.file);
      if (output.sample != null) {
        samples.put(task.input, output.sample);
      }
      for (ShuffleBlock block : output.blocks) {
        long from = task.from + block.partition * task.step;
        parts
            .get(task.partition)
            .computeIfAbsent(
                from,
                start ->
                    noBlocks(
                        start, Math.min(partition.to, start + task.step), partition.inputs.size()))
            .blocks
            .get(task.input)
            .add(new StoredRows.Block(output.file, block.from, block.size));
      }
    }
    return parts.stream().map(own -> List.copyOf(own.values())).toList();
  }

  /** The blocks go end to end into one file, since an object store charges by the file. */
  private static MapOutput run(Session session, MapTask task, TaskRunner.Values place) {
    Relation rows = task.rows.relation(session);
    Sql partition =
        Sql.of("(%s - %s) // %s", place.sql(session), number(task.from), number(task.step));
    Path file = session.scratch().next(".blocks");
    List<ShuffleBlock> blocks = new ArrayList<>();
    try (OutputStream out = Files.newOutputStream(file)) {
      long end = 0;
      for (Map.Entry<Long, List<StoredRows.Block>> written :
          Partitioner.write(session, rows, partition, task.fanOut).entrySet()) {
        for (StoredRows.Block block : written.getValue()) {
          long bytes = Files.copy(block.file().path(), out);
          blocks.add(new ShuffleBlock(written.getKey(), end, new Size(block.size().rows(), bytes)));
          end += bytes;
          Files.delete(block.file().path());
        }
      }
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
    return new MapOutput(
        new FileHandle.Local(file),
        blocks,
        task.sample ? StoredRows.write(session, rows.none()) : null);
  }

  /** Coalesces small neighbours, so that one task takes them. */
  private List<PartitionBlocks> coalesced(List<PartitionBlocks> parts) {
    List<PartitionBlocks> coalesced = new ArrayList<>();
    for (PartitionBlocks part :
        parts.stream().sorted(comparingLong(PartitionBlocks::from)).toList()) {
      PartitionBlocks last = coalesced.isEmpty() ? null : coalesced.get(coalesced.size() - 1);
      if (last == null || sizing.load(last.from, part.to, last.size().plus(part.size())) > 1) {
        coalesced.add(part);
        continue;
      }
      for (int input = 0; input < part.blocks.size(); input++) {
        last.blocks.get(input).addAll(part.blocks.get(input));
      }
      coalesced.set(coalesced.size() - 1, new PartitionBlocks(last.from, part.to, last.blocks));
    }
    return coalesced;
  }

  private Partition withRows(PartitionBlocks part) {
    List<Rows> inputs = new ArrayList<>();
    for (List<StoredRows.Block> blocks : part.blocks) {
      StoredRows sample = requireNonNull(samples.get(inputs.size()));
      inputs.add(blocks.isEmpty() ? sample : new StoredRows(sample.columns(), blocks));
    }
    return new Partition(part.from, part.to, inputs);
  }

  private static PartitionBlocks noBlocks(long from, long to, int inputs) {
    return new PartitionBlocks(
        from, to, Stream.<List<StoredRows.Block>>generate(ArrayList::new).limit(inputs).toList());
  }
}

package dev.varve.internal.state.ledger;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.LongPredicate;
import org.roaringbitmap.RoaringBitmap;

/** An immutable set of changelog rows, each known by its {@code _input} and {@code _row}. */
public final class RowSet implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final RowSet EMPTY = new RowSet(new TreeMap<>());

  /**
   * A bitmap holds 32-bit numbers, so an input has one for each upper half of its rows' numbers.
   */
  private record Block(long input, int upperHalf) implements Comparable<Block>, Serializable {
    private static final Comparator<Block> ORDER =
        Comparator.comparingLong(Block::input).thenComparingInt(Block::upperHalf);

    @Override
    public int compareTo(Block other) {
      return ORDER.compare(this, other);
    }
  }

  /** Takes 64 neighbouring rows of an input at a time: row {@code 64 * word + n} is bit n. */
  public interface Words {
    void accept(long input, long word, long bits);
  }

  /** Collects words in any order, and is fastest if they ascend. */
  public static final class Builder implements Words {
    private final TreeMap<Block, RoaringBitmap> blocks = new TreeMap<>();

    @Override
    public void accept(long input, long word, long bits) {
      long first = word * Long.SIZE;
      RoaringBitmap bitmap =
          blocks.computeIfAbsent(new Block(input, (int) (first >>> 32)), b -> new RoaringBitmap());
      long offset = first & 0xFFFF_FFFFL;
      for (long left = bits; left != 0; ) {
        int from = Long.numberOfTrailingZeros(left);
        int to = from + Long.numberOfTrailingZeros(~(left >>> from));
        bitmap.add(offset + from, offset + to);
        left = to == Long.SIZE ? 0 : left & (-1L << to);
      }
    }

    public void add(long input, long row) {
      accept(input, row >> 6, 1L << row);
    }

    public RowSet build() {
      blocks.values().removeIf(RoaringBitmap::isEmpty);
      blocks.values().forEach(RoaringBitmap::runOptimize);
      return new RowSet(blocks);
    }
  }

  /** No bitmap is empty, or is ever altered. */
  private final TreeMap<Block, RoaringBitmap> blocks;

  private RowSet(Map<Block, RoaringBitmap> blocks) {
    this.blocks = new TreeMap<>(blocks);
  }

  public static RowSet union(Collection<RowSet> sets) {
    return sets.stream().reduce(EMPTY, RowSet::or);
  }

  public boolean isEmpty() {
    return blocks.isEmpty();
  }

  public long size() {
    return blocks.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  /** How many of its rows an input has. */
  public long sizeOf(long input) {
    return blocks
        .subMap(new Block(input, Integer.MIN_VALUE), new Block(input + 1, Integer.MIN_VALUE))
        .values()
        .stream()
        .mapToLong(RoaringBitmap::getLongCardinality)
        .sum();
  }

  public SortedSet<Long> inputs() {
    SortedSet<Long> inputs = new TreeSet<>();
    blocks.keySet().forEach(block -> inputs.add(block.input()));
    return inputs;
  }

  /** Its rows of some inputs. */
  public RowSet of(LongPredicate inputs) {
    TreeMap<Block, RoaringBitmap> some = new TreeMap<>(blocks);
    some.keySet().removeIf(block -> !inputs.test(block.input()));
    return new RowSet(some);
  }

  public RowSet or(RowSet other) {
    return merged(other, (one, two) -> RoaringBitmap.or(one, two));
  }

  public RowSet xor(RowSet other) {
    return merged(other, (one, two) -> RoaringBitmap.xor(one, two));
  }

  public RowSet minus(RowSet other) {
    if (other.isEmpty()) {
      return this;
    }
    TreeMap<Block, RoaringBitmap> left = new TreeMap<>(blocks);
    left.replaceAll(
        (block, own) -> {
          RoaringBitmap theirs = other.blocks.get(block);
          return theirs == null ? own : RoaringBitmap.andNot(own, theirs);
        });
    left.values().removeIf(RoaringBitmap::isEmpty);
    return new RowSet(left);
  }

  public RowSet and(RowSet other) {
    TreeMap<Block, RoaringBitmap> both = new TreeMap<>();
    blocks.forEach(
        (block, own) -> {
          RoaringBitmap theirs = other.blocks.get(block);
          if (theirs != null && RoaringBitmap.intersects(own, theirs)) {
            both.put(block, RoaringBitmap.and(own, theirs));
          }
        });
    return new RowSet(both);
  }

  /** Gives the words that hold a row, in ascending order. */
  public void forEachWord(Words words) {
    int[] rows = new int[4096];
    blocks.forEach(
        (block, bitmap) -> {
          long firstWord = ((long) block.upperHalf() << 32) / Long.SIZE;
          int word = 0;
          long bits = 0;
          for (var batches = bitmap.getBatchIterator(); batches.hasNext(); ) {
            for (int i = 0, count = batches.nextBatch(rows); i < count; i++) {
              if (rows[i] >>> 6 != word && bits != 0) {
                words.accept(block.input(), firstWord + word, bits);
                bits = 0;
              }
              word = rows[i] >>> 6;
              bits |= 1L << rows[i];
            }
          }
          words.accept(block.input(), firstWord + word, bits);
        });
  }

  /**
   * The stored form. For each block it has the input in 8 bytes and the upper half in 4, both
   * big-endian, and then a bitmap in Roaring's portable format.
   */
  public byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      for (Map.Entry<Block, RoaringBitmap> block : blocks.entrySet()) {
        out.writeLong(block.getKey().input());
        out.writeInt(block.getKey().upperHalf());
        RoaringBitmap compact = block.getValue().clone();
        compact.runOptimize();
        compact.serialize(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static RowSet fromBytes(byte[] bytes) {
    TreeMap<Block, RoaringBitmap> blocks = new TreeMap<>();
    byte[] buffer = new byte[8192];
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      while (in.available() > 0) {
        RoaringBitmap bitmap = new RoaringBitmap();
        blocks.put(new Block(in.readLong(), in.readInt()), bitmap);
        bitmap.deserialize(in, buffer);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new RowSet(blocks);
  }

  private RowSet merged(RowSet other, BinaryOperator<RoaringBitmap> operation) {
    if (isEmpty() || other.isEmpty()) {
      return isEmpty() ? other : this;
    }
    TreeMap<Block, RoaringBitmap> all = new TreeMap<>(blocks);
    other.blocks.forEach((block, theirs) -> all.merge(block, theirs, operation));
    all.values().removeIf(RoaringBitmap::isEmpty);
    return new RowSet(all);
  }
}

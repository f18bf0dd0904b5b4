package dev.varve.internal.state.ledger;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * For each part of a load, the older changelog rows that it {@linkplain Repeats repeats}.
 *
 * <p>One day's set is much like the last, so most are stored as their difference from it. The
 * ledger then grows with the changes, and a set is stored whole only when that spares a long chain.
 */
public final class RepeatedSets {
  /** Reading a set may cost this many times its own size. */
  private static final int LONGEST_CHAIN = 3;

  /** A set as the ledger stores it. See {@link Repeats} for the other components. */
  public static final class Encoded {
    private final RowSet rows;
    private final byte[] bytes;
    private final @Nullable Long after;
    private final long chainBytes;

    private Encoded(RowSet rows, byte[] bytes, @Nullable Long after, long chainBytes) {
      this.rows = rows;
      this.bytes = bytes;
      this.after = after;
      this.chainBytes = chainBytes;
    }

    public Repeats with(long batch, long ingestedAt, @Nullable String stamp) {
      return new Repeats(rows.size(), batch, ingestedAt, stamp, after, chainBytes);
    }
  }

  private final Map<Long, LedgerEntry> parts = new HashMap<>();
  private final Function<List<LedgerEntry>, Map<Long, byte[]>> ledger;
  private final Map<Long, byte[]> stored = new HashMap<>();
  private final Map<Long, SoftReference<RowSet>> decoded = new HashMap<>();

  /**
   * @param taken all of a table's entries, since a set may build on that of a retracted part
   * @param ledger reads the stored sets of some entries
   */
  public RepeatedSets(
      List<LedgerEntry> taken, Function<List<LedgerEntry>, Map<Long, byte[]>> ledger) {
    this.ledger = ledger;
    taken.stream()
        .filter(entry -> Repeats.in(entry) > 0)
        .forEach(entry -> parts.put(entry.id(), entry));
  }

  public RowSet of(LedgerEntry entry) {
    if (Repeats.in(entry) == 0) {
      return RowSet.EMPTY;
    }
    fetch(List.of(entry));
    RowSet differences = RowSet.EMPTY;
    for (Long id = entry.id(); id != null; id = after(id)) {
      SoftReference<RowSet> kept = decoded.get(id);
      RowSet known = kept == null ? null : kept.get();
      if (known != null) {
        differences = differences.xor(known);
        break;
      }
      differences = differences.xor(RowSet.fromBytes(requireNonNull(stored.get(id))));
    }
    decoded.put(entry.id(), new SoftReference<>(differences));
    return differences;
  }

  /** What several parts repeat together. */
  public RowSet of(Collection<LedgerEntry> entries) {
    fetch(entries);
    return RowSet.union(entries.stream().map(this::of).toList());
  }

  /** Reads all that the sets of some entries need, in one query. */
  public void fetch(Collection<LedgerEntry> entries) {
    Map<Long, LedgerEntry> missing = new TreeMap<>();
    for (LedgerEntry entry : entries) {
      Long id = Repeats.in(entry) > 0 ? entry.id() : null;
      while (id != null && !stored.containsKey(id) && !missing.containsKey(id)) {
        missing.put(id, requireNonNull(parts.get(id)));
        id = after(id);
      }
    }
    if (missing.isEmpty()) {
      return;
    }
    Map<Long, byte[]> found = ledger.apply(List.copyOf(missing.values()));
    for (LedgerEntry part : missing.values()) {
      if (!found.containsKey(part.id())) {
        throw VarveException.internal(
            "%s does not say which rows %s repeats. Restore it from a backup.",
            Ledger.NAME, part.origin().path());
      }
    }
    stored.putAll(found);
  }

  /** Encodes a new part's set, given the part of the load before that is likely to resemble it. */
  public Encoded encode(RowSet rows, @Nullable LedgerEntry before) {
    byte[] whole = rows.toBytes();
    if (before != null && Repeats.in(before) > 0) {
      byte[] difference = rows.xor(of(before)).toBytes();
      long chain = requireNonNull(Repeats.of(before)).chainBytes() + difference.length;
      if (difference.length < whole.length && chain <= (long) LONGEST_CHAIN * whole.length) {
        return new Encoded(rows, difference, before.id(), chain);
      }
    }
    return new Encoded(rows, whole, null, whole.length);
  }

  /** Adds the set of a part that is about to be committed. */
  public void add(LedgerEntry part, Encoded set) {
    parts.put(part.id(), part);
    stored.put(part.id(), set.bytes);
    decoded.put(part.id(), new SoftReference<>(set.rows));
  }

  /** What the ledger is to store for a part that has been {@linkplain #add added}. */
  public @Nullable ByteBuffer bytesOf(LedgerEntry part) {
    return Repeats.in(part) == 0 ? null : ByteBuffer.wrap(requireNonNull(stored.get(part.id())));
  }

  private @Nullable Long after(long id) {
    return requireNonNull(Repeats.of(requireNonNull(parts.get(id)))).after();
  }
}

package dev.varve.internal.state.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's record of one input that a table has taken, or of a retraction.
 *
 * @param id the {@code _input} of its changelog rows; rises with each input
 * @param lastId equal to {@code id}, unless the entry sums up the inputs of several batches
 * @param load null unless this is a file of a full load
 * @param snapshot null unless these are rows of a snapshot
 * @param retryOf the input whose rejects these were. Those that still fail are now this one's
 * @param retraction null for an input. Otherwise only the attempt has a meaning besides, and {@link
 *     CommittedEntries} keeps the record apart from the inputs
 */
public record LedgerEntry(
    @JsonProperty("id") long id,
    @JsonProperty("last_id") long lastId,
    @JsonProperty("attempt") Attempt attempt,
    @JsonProperty("origin") Origin origin,
    @JsonProperty("contents") InputStats contents,
    @JsonProperty("load") @Nullable LoadPart load,
    @JsonProperty("snapshot") @Nullable SnapshotPart snapshot,
    @JsonProperty("retry_of") @Nullable Long retryOf,
    @JsonProperty("retraction") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Retraction retraction)
    implements Serializable {

  public LedgerEntry(
      long id,
      long lastId,
      Attempt attempt,
      Origin origin,
      InputStats contents,
      @Nullable LoadPart load,
      @Nullable SnapshotPart snapshot,
      @Nullable Long retryOf) {
    this(id, lastId, attempt, origin, contents, load, snapshot, retryOf, null);
  }

  public static LedgerEntry of(Retraction retraction, Attempt attempt) {
    Origin none = new Origin("", 0, new Origin.Stamp(0, 0, ""), "", List.of(), List.of());
    return new LedgerEntry(0, 0, attempt, none, InputStats.NOTHING, null, null, null, retraction);
  }

  /** Every {@code _input} that a few entries cover. For any number, see {@link InputIds}. */
  public static List<Long> ids(Collection<LedgerEntry> entries) {
    return entries.stream()
        .flatMap(entry -> LongStream.rangeClosed(entry.id, entry.lastId).boxed())
        .toList();
  }

  /**
   * Imported rows have their own times, so only the source's input settles how changes are ordered.
   */
  public static boolean areOnlyImports(Collection<LedgerEntry> entries) {
    return entries.stream().allMatch(entry -> entry.origin.isImport());
  }

  /** Those whose origin names a shard, or names none. */
  public static List<LedgerEntry> ofShard(@Nullable String shard, List<LedgerEntry> entries) {
    return entries.stream().filter(entry -> Objects.equals(shard, entry.origin.shard())).toList();
  }

  public static long nextId(Collection<LedgerEntry> entries) {
    return entries.stream().mapToLong(LedgerEntry::lastId).max().orElse(0) + 1;
  }

  /** Whether the entry sums up batches on both sides of one. */
  public boolean straddles(long batch) {
    return batch() - (lastId - id) <= batch && batch < batch();
  }

  public long batch() {
    return attempt.batch();
  }

  public boolean holdsChanges() {
    return load == null && contents.logged() > 0;
  }

  public boolean unread() {
    return load != null && load.role().unread();
  }

  /** Whether it says that the source table was truncated. That counts as a load without rows. */
  public boolean statesTruncate() {
    return origin.isStatement() && part().role().export();
  }

  public boolean beginsLoad() {
    return load != null && load.role().firstPart() == id;
  }

  /** For one that begins a load: the id by which later parts name it, however it has grown. */
  public long loadId() {
    return requireNonNullElse(part().role().replaces(), id);
  }

  /** The input that holds the first rows of its file. It is another only if the file has grown. */
  public long firstPiece() {
    return origin.rest() == null ? id : origin.rest().of();
  }

  /** For an entry known to be part of a load. */
  public LoadPart part() {
    return requireNonNull(load);
  }

  /** The same entry, whose attempt is one object with that of the others in its batch. */
  LedgerEntry sharing(Map<Attempt, Attempt> attempts) {
    return with(attempts.computeIfAbsent(attempt, same -> same));
  }

  public LedgerEntry with(Attempt other) {
    return new LedgerEntry(
        id, lastId, other, origin, contents, load, snapshot, retryOf, retraction);
  }

  public LedgerEntry with(InputStats other) {
    return new LedgerEntry(id, lastId, attempt, origin, other, load, snapshot, retryOf);
  }

  public LedgerEntry with(SnapshotPart other) {
    return new LedgerEntry(id, lastId, attempt, origin, contents, load, other, retryOf);
  }

  public LedgerEntry with(LoadPart part) {
    return new LedgerEntry(id, lastId, attempt, origin, contents, part, snapshot, retryOf);
  }

  /** The same contents, found again under a new stamp or path. */
  public LedgerEntry seenAgain(String path, Origin.Stamp stamp) {
    Origin again = origin.seenAgain(path, stamp);
    return new LedgerEntry(id, lastId, attempt, again, contents, load, snapshot, retryOf);
  }
}

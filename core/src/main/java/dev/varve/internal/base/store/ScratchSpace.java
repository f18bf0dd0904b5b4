package dev.varve.internal.base.store;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Words;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The limits on local disk space for each kind of temporary file, so that none can crowd out
 * another. The files that a batch writes have no limit: they are as large as the batch.
 *
 * @param limit for copies of remote files and DuckDB's spill together
 * @param spill for DuckDB's own temporary files
 */
public record ScratchSpace(long limit, long spill) {
  private static final int SHARES = 3;

  /** Without a limit, copies keep to what the disk has free, and DuckDB may use most of that. */
  public static ScratchSpace of(Path folder, Optional<Long> limit) {
    long free = folder.toFile().getUsableSpace() / 10 * 9;
    return new ScratchSpace(limit.orElse(free), limit.map(bytes -> bytes / SHARES).orElse(free));
  }

  public long lakeCopies() {
    return limit / SHARES;
  }

  public long sourceCopies() {
    return limit / SHARES;
  }

  /** Takes the start of a sentence, what that needs, and the share that it has. */
  public static VarveException tooSmall(String what, long bytes, long share) {
    return VarveException.external(
        "%s %s, but has only %s of scratch space. Give Varve a disk, and any scratch.limit, of at"
            + " least %s.",
        what, Words.bytes(bytes), Words.bytes(share), Words.bytes(bytes * SHARES));
  }
}

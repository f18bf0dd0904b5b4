package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.state.ledger.Origin;
import java.io.Serializable;

/** A file picked for a batch. */
public record SelectedFile(Input input, SourceFile file) implements Serializable {
  /** The lines that earlier, shorter versions of the file have delivered. */
  public long skipLines() {
    Origin.Rest rest = input.origin().rest();
    return rest == null ? 0 : rest.fromRow() - 1;
  }

  public boolean needsChecksum() {
    return input.origin().checksum().isEmpty();
  }

  public boolean isLoad() {
    return input.load() != null;
  }
}

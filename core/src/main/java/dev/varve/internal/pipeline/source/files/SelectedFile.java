package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.pipeline.source.Input;
import java.io.Serializable;

/**
 * A file picked for a batch.
 *
 * @param skipLines lines that an earlier, shorter version of the file has delivered
 */
public record SelectedFile(Input input, SourceFile file, long skipLines) implements Serializable {
  public boolean needsChecksum() {
    return input.origin().checksum().isEmpty();
  }

  public boolean isLoad() {
    return input.load() != null;
  }
}

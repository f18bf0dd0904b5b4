package dev.varve.internal.format;

import java.io.Serializable;

/**
 * How a table's rows are put into files. None of it changes what a reader sees.
 *
 * @param fileBytes the size that files aim for
 * @param rewriteBelow files that take less than this in all are rewritten, whatever the mode
 * @param compression a Parquet codec, as DuckDB spells it
 */
public record Storage(Mode mode, long fileBytes, long rewriteBelow, String compression)
    implements Serializable {
  public static final Storage DEFAULT = new Storage(Mode.AUTO, 128L << 20, 1L << 20, "zstd");

  /** How a row is taken out of a table. */
  public enum Mode {
    /** In the way that suits most readers of the table's format. */
    AUTO,
    /** Its position is listed in a file beside its own. */
    POSITION_DELETES,
    /** Its file is written again without it. */
    COPY_ON_WRITE,
    /** Its position is set in a bitmap. */
    DELETION_VECTORS
  }

  public Mode modeOr(Mode usual) {
    return mode == Mode.AUTO ? usual : mode;
  }

  public Storage with(Mode other) {
    return new Storage(other, fileBytes, rewriteBelow, compression);
  }
}

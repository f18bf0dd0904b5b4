package dev.varve.internal.format;

/** A table whose folder holds commits of which the catalog knows nothing. */
public record Discrepancy(TableName table, Kind kind) {
  /** How the catalog differs from the folder. */
  public enum Kind {
    /** It does not list the table. */
    MISSING,
    /** It lists an earlier commit. */
    OUTDATED,
    /** The folder was moved or copied, and the table still names the files of its old place. */
    MOVED
  }
}

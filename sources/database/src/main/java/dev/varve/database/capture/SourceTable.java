package dev.varve.database.capture;

import dev.varve.internal.format.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table of the database, and what it needs.
 *
 * @param key empty if the database names none
 * @param shape to be recorded with its next batch
 * @param resumes whether the log holds its changes since its bookmark
 * @param copyReason why it must be copied, as a clause; null if it need not be
 * @param problem why it cannot be taken at all
 */
public record SourceTable(
    TableName name,
    List<String> key,
    String shape,
    boolean resumes,
    @Nullable String copyReason,
    @Nullable String problem) {
  public static final String NEW = "it is new";
  public static final String OTHER_LOG = "the log that it followed is gone";
  public static final String MOVED = "it now comes from another source";
  public static final String EXPIRED = "the log no longer reaches back to its position";
  public static final String RESHAPED = "it has been altered or replaced";

  /** A table that has missed changes, or has had none, and so starts from a copy. */
  public static SourceTable afresh(TableName name, List<String> key, String shape, String reason) {
    return new SourceTable(name, key, shape, false, reason, null);
  }

  public static SourceTable resuming(TableName name, List<String> key, String shape) {
    return new SourceTable(name, key, shape, true, null, null);
  }

  public static SourceTable refused(TableName name, String problem) {
    return new SourceTable(name, List.of(), "", false, null, problem);
  }
}

package dev.varve.internal.format;

import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Recognises failures that come from working on an outdated version of a table: another writer has
 * committed, or has expired or purged what was being read. Loading the table again cures them.
 */
public final class StaleRead {
  /** How often to load it again. */
  public static final int RETRIES = 5;

  /** DuckDB, Iceberg and a cluster's tasks give no more than their words. */
  private static final Pattern GONE =
      Pattern.compile(
          "No files found that match|No such file or"
              + " directory|NoSuchFileException|NoSuchKeyException|iceberg\\.exceptions\\.NotFoundException|Location"
              + " does not exist|Cannot find snapshot");

  private StaleRead() {}

  /** Repeats work that loads its tables afresh each time. */
  public static <T> T retrying(Supplier<T> work) {
    for (int retries = 0; ; retries++) {
      try {
        return work.get();
      } catch (RuntimeException e) {
        if (retries == RETRIES || !mayExplain(e)) {
          throw e;
        }
      }
    }
  }

  public static boolean mayExplain(Throwable failure) {
    return failure instanceof CommitConflict || isOfSomethingGone(failure);
  }

  public static boolean isOfSomethingGone(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof NoSuchFileException
                    || cause instanceof FileNotFoundException
                    || GONE.matcher(cause.toString()).find());
  }
}

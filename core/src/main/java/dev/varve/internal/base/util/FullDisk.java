package dev.varve.internal.base.util;

import java.util.regex.Pattern;

/** Knows a full disk by the words of the system, SQLite and DuckDB. */
public final class FullDisk {
  private static final Pattern WORDS =
      Pattern.compile(
          "No space left on device|Disk quota exceeded|File too large|disk is full|failed to"
              + " offload data block");
  private static final String ADVICE =
      " The disk is full, or a limit on it is reached. Free some space, or give scratch.path a"
          + " larger disk (and raise any scratch.limit), then run again. Nothing was lost.";

  private FullDisk() {}

  public static boolean isCauseOf(String message) {
    return WORDS.matcher(message).find();
  }

  /** A failure's message, with what to do if this is its cause. */
  public static String withAdvice(String message) {
    return isCauseOf(message) && !message.contains(ADVICE)
        ? message.replaceFirst("\\.?$", ".") + ADVICE
        : message;
  }
}

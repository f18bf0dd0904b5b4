package dev.varve.internal.pipeline.source.files;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where the reading of a file that has grown can go on, with the same result as reading all of it.
 *
 * @param line the first to read; 0 if the file must be read from its start
 * @param takesBack whether the shorter version gave something from that line on
 * @param takesBackEvents whether there was a whole event among that
 * @param setting one that would spare reading from the start
 */
public record ResumePoint(
    long line, boolean takesBack, boolean takesBackEvents, @Nullable String setting)
    implements Serializable {
  public static final ResumePoint START = new ResumePoint(0, true, true, null);

  public static ResumePoint startWithout(String setting) {
    return new ResumePoint(0, true, true, setting);
  }
}

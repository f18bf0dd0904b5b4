package dev.varve.internal.pipeline.source.events;

import com.google.errorprone.annotations.FormatMethod;
import org.jspecify.annotations.Nullable;

/** A message that cannot be applied. It becomes a reject, with this reason. */
public class BadMessage extends RuntimeException {
  private static final long serialVersionUID = 1L;

  @FormatMethod
  public BadMessage(String format, @Nullable Object... arguments) {
    super(String.format(format, arguments), null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}

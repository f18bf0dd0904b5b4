package dev.varve;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.FormatMethod;
import dev.varve.internal.base.util.FullDisk;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A failure whose message tells a user what went wrong, where, and what to do. */
public class VarveException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ExitStatus status;

  public VarveException(ExitStatus status, String message, @Nullable Throwable cause) {
    super(FullDisk.withAdvice(message), cause);
    this.status = status;
  }

  /** The command or its settings are wrong. */
  @FormatMethod
  public static VarveException wrongSettings(String format, @Nullable Object... arguments) {
    return new VarveException(ExitStatus.WRONG_SETTINGS, String.format(format, arguments), null);
  }

  /** The work cannot go on with this input or this lake. */
  @FormatMethod
  public static VarveException failed(String format, @Nullable Object... arguments) {
    return new VarveException(ExitStatus.FAILED, String.format(format, arguments), null);
  }

  /** One line for any failure, ending with its root cause. */
  public static String describe(Throwable failure) {
    if (failure instanceof VarveException) {
      return String.valueOf(failure.getMessage());
    }
    Throwable root = ExceptionUtils.getRootCause(failure);
    String outer = requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    String inner = requireNonNullElse(root.getMessage(), "");
    String whole = outer.contains(inner) ? outer : outer + ": " + inner;
    return FullDisk.withAdvice(whole.lines().findFirst().orElse(whole));
  }

  public ExitStatus status() {
    return status;
  }
}

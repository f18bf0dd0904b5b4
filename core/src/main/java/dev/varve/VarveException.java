package dev.varve;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.FormatMethod;
import dev.varve.internal.base.util.Causes;
import dev.varve.internal.base.util.FullDisk;
import dev.varve.internal.base.util.OutOfMemory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A failure whose message tells a user what went wrong, where, and what to do. */
public class VarveException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ExitStatus status;
  private final ErrorCategory category;

  /** The category is that of wrong settings if the status says so, and otherwise the cause's. */
  public VarveException(ExitStatus status, String message, @Nullable Throwable cause) {
    this(status, categoryOf(status, cause), message, cause);
  }

  /** A message that tells of a full disk makes the failure external, whatever category is given. */
  public VarveException(
      ExitStatus status, ErrorCategory category, String message, @Nullable Throwable cause) {
    super(FullDisk.withAdvice(message), cause);
    this.status = status;
    this.category = FullDisk.isCauseOf(message) ? ErrorCategory.EXTERNAL : category;
  }

  /** The command or its settings are wrong. */
  @FormatMethod
  public static VarveException wrongSettings(String format, @Nullable Object... arguments) {
    return new VarveException(ExitStatus.WRONG_SETTINGS, String.format(format, arguments), null);
  }

  /** The work cannot go on with this input, these settings or this request. */
  @FormatMethod
  public static VarveException failed(String format, @Nullable Object... arguments) {
    return failure(ErrorCategory.USER, String.format(format, arguments));
  }

  /** A service, a disk or another writer keeps the work from going on. */
  @FormatMethod
  public static VarveException external(String format, @Nullable Object... arguments) {
    return failure(ErrorCategory.EXTERNAL, String.format(format, arguments));
  }

  /** The lake is damaged, or Varve is at fault. */
  @FormatMethod
  public static VarveException internal(String format, @Nullable Object... arguments) {
    return failure(ErrorCategory.INTERNAL, String.format(format, arguments));
  }

  /** A failure of its cause's category. The cause is not kept, since it may quote a secret. */
  @FormatMethod
  public static VarveException causedBy(
      Throwable cause, String format, @Nullable Object... arguments) {
    return failure(Causes.category(cause), String.format(format, arguments));
  }

  /** One line for any failure, ending with its root cause. */
  public static String describe(Throwable failure) {
    if (failure instanceof VarveException) {
      return String.valueOf(failure.getMessage());
    }
    if (OutOfMemory.isOfTheHeap(failure)) {
      return OutOfMemory.OF_THE_HEAP;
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

  /** Whose problem this is. It is independent of the {@link #status}. */
  public ErrorCategory category() {
    return category;
  }

  private static VarveException failure(ErrorCategory category, String message) {
    return new VarveException(ExitStatus.FAILED, category, message, null);
  }

  private static ErrorCategory categoryOf(ExitStatus status, @Nullable Throwable cause) {
    if (status == ExitStatus.WRONG_SETTINGS) {
      return ErrorCategory.USER;
    }
    return cause == null ? ErrorCategory.INTERNAL : Causes.category(cause);
  }
}

package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.Causes;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Takes out of a message what it quotes, which may be any part of the input. A reject's reason puts
 * input between quotes, and a library's words after "it ...: ". A file's has those in parentheses.
 */
public final class Quotations {
  private static final String DETAIL = "(?s)^(it [^'\":]*): .*";
  private static final String QUOTED = "(?s)(^|[ (])['\"].*['\"]";

  private Quotations() {}

  public static String removedFrom(String reason) {
    return reason.replaceFirst(DETAIL, "$1").replaceFirst(QUOTED, "$1'...'");
  }

  /** For the reason why a whole file cannot be read. */
  public static String removedFromParentheses(String reason) {
    return reason.replaceFirst("(?s)\\(([^()'\"]*)['\"].*\\)", "($1...)");
  }

  /** A failure that nobody foresaw, as a library reports it. Any other is returned as it is. */
  public static RuntimeException removedFrom(RuntimeException failure) {
    boolean ours =
        failure instanceof InputProblem
            || (failure instanceof VarveException && failure.getCause() == null)
            || (failure instanceof SqlFailure sql && sql.isMistake());
    return ours || Causes.category(failure) != ErrorCategory.INTERNAL ? failure : cutShort(failure);
  }

  /** The same failure without its causes, and with its message only up to where data may begin. */
  public static VarveException cutShort(Throwable failure) {
    String start =
        VarveException.describe(failure)
            .replaceFirst("(?s)((?<!\\w)'|[\"\\[{]).*", "...")
            .replaceAll("\\b\\d[\\w.]*", "...");
    VarveException cut =
        new VarveException(
            ExitStatus.FAILED,
            Causes.category(failure),
            start + " (Values are left out of this message, as there are privacy settings.)",
            null);
    cut.setStackTrace(ExceptionUtils.getRootCause(failure).getStackTrace());
    return cut;
  }

  public static Sql removedFrom(Sql reason) {
    return Sql.of(
        "regexp_replace(regexp_replace(%s, %s, %s), %s, %s)",
        reason, literal(DETAIL), literal("\\1"), literal(QUOTED), literal("\\1'...'"));
  }
}

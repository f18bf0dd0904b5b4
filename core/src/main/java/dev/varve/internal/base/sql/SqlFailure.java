package dev.varve.internal.base.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.OutOfMemory;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** DuckDB refused or failed a statement. */
public final class SqlFailure extends VarveException {
  private static final long serialVersionUID = 1L;

  private static final Pattern OF_THE_MACHINE =
      Pattern.compile("Out of Memory|^(IO|INTERRUPT|Interrupt) Error");
  private static final Pattern OF_A_DAMAGED_FILE =
      Pattern.compile(
          "(?i)No files found|No such file|magic bytes|Parquet file|TProtocol|decompress|Could not"
              + " read (all|enough)|read file|\\.parquet['\"].*(corrupt|footer)");
  private static final Pattern OF_A_VALUE =
      Pattern.compile(
          "(?i)^(Conversion|Out of Range|Invalid Input|Invalid Type|Mismatch Type|Not"
              + " implemented|Syntax) Error");

  SqlFailure(SQLException cause) {
    this(explain(String.valueOf(cause.getMessage())), cause);
  }

  private SqlFailure(String message, SQLException cause) {
    super(ExitStatus.FAILED, category(message), message, cause);
  }

  /** This failure, for a statement that a user wrote: a value that it cannot compute is theirs. */
  public VarveException inUsersStatement() {
    return OF_A_VALUE.matcher(getMessage()).find()
            && !OF_A_DAMAGED_FILE.matcher(getMessage()).find()
        ? new VarveException(status(), ErrorCategory.USER, getMessage(), getCause())
        : this;
  }

  /** Varve's own statements reject bad values, so one that fails on a sound machine is a fault. */
  private static ErrorCategory category(String message) {
    return OF_THE_MACHINE.matcher(message).find() && !OF_A_DAMAGED_FILE.matcher(message).find()
        ? ErrorCategory.EXTERNAL
        : ErrorCategory.INTERNAL;
  }

  /** Whether the statement itself is at fault, rather than the data or the machine. */
  public boolean isMistake() {
    return Pattern.compile("^(Parser|Binder|Catalog) Error").matcher(getMessage()).find();
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  private static String explain(String message) {
    String text =
        unwrap(message)
            .lines()
            .takeWhile(line -> !line.isBlank())
            .limit(2)
            .collect(joining(" "))
            .replaceFirst("^Error: ", "");
    return OutOfMemory.isCauseOf(text) ? text + " " + OutOfMemory.ADVICE + "." : text;
  }

  /** Some failures come as the JSON in which DuckDB passes them between its threads. */
  private static String unwrap(String message) {
    int start = message.indexOf("{\"exception_type\"");
    if (start < 0) {
      return message;
    }
    try {
      JsonNode failure = Json.read(message.substring(start), JsonNode.class);
      return failure.path("exception_type").asText()
          + " Error: "
          + unwrap(failure.path("exception_message").asText());
    } catch (UncheckedIOException e) {
      return message;
    }
  }
}

package dev.varve.internal.base.sql;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.util.FullDisk;
import dev.varve.internal.base.util.Json;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** DuckDB refused or failed a statement. */
public final class SqlFailure extends VarveException {
  private static final long serialVersionUID = 1L;

  SqlFailure(SQLException cause) {
    super(ExitStatus.FAILED, explain(String.valueOf(cause.getMessage())), cause);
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
    return text.contains("Out of Memory") && !FullDisk.isCauseOf(text)
        ? text + " Give the run more with --memory."
        : text;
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

package dev.varve.internal.base.util;

import static dev.varve.ErrorCategory.EXTERNAL;
import static dev.varve.ErrorCategory.INTERNAL;
import static dev.varve.ErrorCategory.USER;
import static java.util.Map.entry;

import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The rule that gives a failure its category. The outermost cause that is recognised decides. If
 * none is, an I/O failure is external, and anything else is a fault in Varve.
 */
public final class Causes {
  /**
   * Exceptions by the name of their class or its nearest listed superclass. They are names because
   * core does not depend on most of these libraries.
   */
  private static final Map<String, ErrorCategory> BY_CLASS =
      Map.ofEntries(
          entry(MissingBucket.class.getName(), USER),
          entry("java.nio.file.FileAlreadyExistsException", USER),
          entry("java.nio.file.InvalidPathException", USER),
          entry("java.nio.file.NotDirectoryException", USER),
          entry("org.apache.iceberg.exceptions.NoSuchWarehouseException", USER),
          entry("org.apache.kafka.common.config.ConfigException", USER),
          entry("org.apache.kafka.common.errors.InvalidTopicException", USER),
          entry("software.amazon.awssdk.services.s3.model.NoSuchBucketException", USER),
          entry("software.amazon.awssdk.services.sqs.model.QueueDoesNotExistException", USER),
          entry("com.github.shyiko.mysql.binlog.network.ServerException", EXTERNAL),
          entry("com.mongodb.MongoException", EXTERNAL),
          entry("java.lang.InterruptedException", EXTERNAL),
          entry("java.lang.OutOfMemoryError", EXTERNAL),
          entry("java.util.concurrent.TimeoutException", EXTERNAL),
          entry("org.apache.iceberg.exceptions.CommitFailedException", EXTERNAL),
          entry("org.apache.iceberg.exceptions.CommitStateUnknownException", EXTERNAL),
          entry("org.apache.iceberg.exceptions.RESTException", EXTERNAL),
          entry("org.apache.kafka.common.errors.ApiException", EXTERNAL),
          entry("org.apache.kafka.common.errors.InterruptException", EXTERNAL),
          entry("org.apache.kafka.clients.consumer.InvalidOffsetException", EXTERNAL),
          entry("software.amazon.awssdk.core.exception.SdkException", EXTERNAL),
          // A file of the lake is gone or garbled. An input file in that state is left pending.
          entry("com.fasterxml.jackson.core.JacksonException", INTERNAL),
          entry("java.nio.file.NoSuchFileException", INTERNAL),
          entry("java.util.zip.ZipException", INTERNAL),
          entry("org.apache.avro.InvalidAvroMagicException", INTERNAL),
          entry("software.amazon.awssdk.services.s3.model.NoSuchKeyException", INTERNAL));

  /** Exceptions that are external unless one of their causes says otherwise. */
  private static final List<String> WRAPPERS =
      List.of(
          IOException.class.getName(),
          "io.debezium.DebeziumException",
          "org.apache.kafka.common.KafkaException",
          "org.apache.spark.SparkException");

  private static final Pattern DAMAGED_DATABASE = Pattern.compile("SQLITE_(CORRUPT|NOTADB)");
  private static final Pattern NO_SUCH_DATABASE =
      Pattern.compile("No suitable driver|Unknown database");
  private static final String NO_SUCH_DATABASE_STATE = "3D000";
  private static final String SYNTAX_ERROR_STATE = "42601";

  private Causes() {}

  /** The failure itself if it is a {@link VarveException}, and otherwise one around it. */
  public static VarveException wrap(Throwable failure) {
    return failure instanceof VarveException known
        ? known
        : new VarveException(ExitStatus.FAILED, VarveException.describe(failure), failure);
  }

  public static ErrorCategory category(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    return chain.stream()
        .flatMap(cause -> recognise(cause).stream())
        .findFirst()
        .orElseGet(
            () ->
                chain.stream().flatMap(Causes::classNames).anyMatch(WRAPPERS::contains)
                    ? EXTERNAL
                    : INTERNAL);
  }

  private static Optional<ErrorCategory> recognise(Throwable cause) {
    if (cause instanceof VarveException known) {
      return Optional.of(known.category());
    }
    String message = String.valueOf(cause.getMessage());
    if (FullDisk.isCauseOf(message)) {
      return Optional.of(EXTERNAL);
    }
    if (cause instanceof SQLException refusal) {
      return Optional.of(ofDatabase(String.valueOf(refusal.getSQLState()), message));
    }
    if (cause instanceof IOException && message.contains("Not a directory")) {
      return Optional.of(USER);
    }
    if (cause instanceof FileNotFoundException) {
      // java.io gives this class to any file that it cannot open.
      return Optional.of(
          message.matches(".*(Permission denied|Read-only|Too many open).*") ? EXTERNAL : INTERNAL);
    }
    return classNames(cause).map(BY_CLASS::get).filter(Objects::nonNull).findFirst();
  }

  /** For a source database or a catalog's. DuckDB's failures arrive as {@code SqlFailure}. */
  private static ErrorCategory ofDatabase(String state, String message) {
    if (state.equals(SYNTAX_ERROR_STATE) || DAMAGED_DATABASE.matcher(message).find()) {
      return INTERNAL;
    }
    return state.equals(NO_SUCH_DATABASE_STATE) || NO_SUCH_DATABASE.matcher(message).find()
        ? USER
        : EXTERNAL;
  }

  private static Stream<String> classNames(Throwable failure) {
    return Stream.<Class<?>>iterate(
            failure.getClass(), type -> type != Object.class, Class::getSuperclass)
        .map(Class::getName);
  }
}

package dev.varve.iceberg;

import dev.varve.internal.base.util.Micros;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** The file that is a local lake's catalog by default. */
record SqliteFile(Path path) {
  /** SQLITE_CORRUPT and SQLITE_NOTADB. */
  private static final Set<Integer> DAMAGED = Set.of(11, 26);

  static SqliteFile in(Path lake) {
    return new SqliteFile(lake.resolve("catalog.db"));
  }

  static boolean isDamage(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            cause -> cause instanceof SQLException sql && DAMAGED.contains(sql.getErrorCode()));
  }

  String uri() {
    return "jdbc:sqlite:" + path.toUri();
  }

  /** Renames the file if SQLite finds it damaged, and returns its new name. */
  Optional<Path> setAsideIfDamaged() {
    if (Files.notExists(path) || isSound()) {
      return Optional.empty();
    }
    String aside = path + ".damaged-" + Micros.now();
    try {
      // A journal that stayed behind would be played back into the next file.
      for (String suffix : List.of("-journal", "-wal", "-shm", "")) {
        if (Files.exists(Path.of(path + suffix))) {
          Files.move(Path.of(path + suffix), Path.of(aside + suffix));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot rename " + path, e);
    }
    return Optional.of(Path.of(aside));
  }

  private boolean isSound() {
    try (Connection connection = DriverManager.getConnection(uri());
        Statement statement = connection.createStatement();
        ResultSet findings = statement.executeQuery("PRAGMA integrity_check(1)")) {
      return findings.next() && findings.getString(1).equals("ok");
    } catch (SQLException e) {
      if (isDamage(e)) {
        return false;
      }
      throw new UncheckedSQLException(e, "Cannot check %s", path);
    }
  }
}

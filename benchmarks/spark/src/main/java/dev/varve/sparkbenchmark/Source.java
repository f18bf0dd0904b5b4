package dev.varve.sparkbenchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** Generates the input in parts, each once, so that a smaller table shares a larger one's files. */
final class Source {
  static final int PARTS = 40;
  static final String COLUMNS =
      "id, order_number, customer_id, product_id, store_id, quantity, edits, unit_price, total,"
          + " discount, weight, rating, is_gift, status, country, email, note, ship_date,"
          + " created_at, updated_at";
  static final String VALIDITY = "_valid_from, _valid_to, _is_current";

  /** Enough to tell every version from every other, and far cheaper than all columns. */
  static final String IDENTITY = "order_number, edits, " + VALIDITY;

  /** No key changes twice, so this needs none of the joins and sorts that source.sql's view has. */
  private static final String EXPECTED_HISTORY =
      """
      (SELECT *, load_time() AS _valid_from, if(is_changed(n), change_time(n), NULL) AS _valid_to,
         NOT is_changed(n) AS _is_current
       FROM with_values(after_load)
       UNION ALL BY NAME
       SELECT *, changed_at AS _valid_from, true AS _is_current FROM with_values(changes) WHERE NOT deletes)
      """;

  private final Path folder;
  private final long partRows;

  Source(Path folder, long rows) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.partRows = rows / PARTS;
  }

  long rows(int parts) {
    return parts * partRows;
  }

  void deliverLoad(int parts, Path into) throws IOException, SQLException {
    for (int part = 0; part < parts; part++) {
      Path file = generated("load_file", Changes.FEW, part, part + 1);
      Files.createLink(into.resolve("LOAD%08X.parquet".formatted(part + 1)), file);
    }
  }

  /** Few changes come in one file, and many in one for each part. */
  void deliver(Changes changes, int parts, Path into) throws IOException, SQLException {
    int step = changes == Changes.FEW ? parts : 1;
    for (int part = 0; part < parts; part += step) {
      Path file = generated("merge_file", changes, part, part + step);
      Files.createLink(into.resolve("20240302-01%07d.parquet".formatted(part)), file);
    }
  }

  /** Every version's identity, and all columns of the first keys. */
  static String fingerprintQuery(String table) {
    return """
    SELECT (SELECT count(*) || ':' || sum(hash(%2$s)) FROM %1$s) || ':' ||
      (SELECT sum(hash(%3$s, %4$s)) FROM %1$s WHERE order_number < 2000) AS fingerprint\
    """
        .formatted(table, IDENTITY, COLUMNS, VALIDITY);
  }

  String expectedFingerprint(Changes changes, int parts) throws IOException, SQLException {
    try (Connection duckDb = open(changes, 0, parts);
        Statement statement = duckDb.createStatement();
        ResultSet result = statement.executeQuery(fingerprintQuery(EXPECTED_HISTORY))) {
      result.next();
      return result.getString(1);
    }
  }

  static List<String> script(String name) throws IOException {
    return List.of(
        IOUtils.toString(requireNonNull(Source.class.getResource(name)), UTF_8).split(";\\R"));
  }

  private Path generated(String view, Changes changes, int firstPart, int endPart)
      throws IOException, SQLException {
    Path file = folder.resolve("%s-%s-%d-%d.parquet".formatted(view, changes, firstPart, endPart));
    if (Files.notExists(file)) {
      // An interrupted run must not leave something that passes for a whole file.
      Path partial = folder.resolve("partial.parquet");
      try (Connection duckDb = open(changes, firstPart, endPart);
          Statement statement = duckDb.createStatement()) {
        statement.execute(
            "COPY (FROM %s) TO '%s'".formatted(view, partial.toString().replace("'", "''")));
      }
      Files.move(partial, file);
    }
    return file;
  }

  private Connection open(Changes changes, int firstPart, int endPart)
      throws IOException, SQLException {
    Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
    try (Statement statement = duckDb.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute("SET VARIABLE first_row = " + rows(firstPart));
      statement.execute("SET VARIABLE end_row = " + rows(endPart));
      for (String definition : script("source.sql")) {
        statement.execute(definition);
      }
      statement.execute(changes.macro());
    }
    return duckDb;
  }
}

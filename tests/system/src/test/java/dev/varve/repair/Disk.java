package dev.varve.repair;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;

/** What a file of a lake holds, with its compression undone. */
public final class Disk {
  private Disk() {}

  public static String contents(Path file) {
    StringBuilder text = new StringBuilder();
    try {
      text.append(Files.readString(file, StandardCharsets.ISO_8859_1));
      if (file.toString().endsWith(".avro")) {
        try (DataFileReader<Object> records =
            new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
          records.forEach(text::append);
        }
      } else if (file.toString().endsWith(".parquet")) {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
            Statement statement = duck.createStatement();
            ResultSet rows =
                statement.executeQuery(
                    "SELECT to_json(r) FROM read_parquet('"
                        + file.toString().replace("'", "''")
                        + "') r")) {
          while (rows.next()) {
            text.append(rows.getString(1));
          }
        }
      }
    } catch (IOException | SQLException e) {
      throw new AssertionError("Cannot read " + file, e);
    }
    return text.toString();
  }
}

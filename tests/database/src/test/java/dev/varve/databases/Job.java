package dev.varve.databases;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.cli.Main;
import dev.varve.localdatabases.SqlDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** A settings file and its lake, used through the command line and read with Iceberg's reader. */
final class Job {
  /** What a command printed, on both its outputs. */
  record Result(int status, String output) {}

  private final Path folder;
  private final String source;

  /** The source is given as one line of YAML. */
  Job(Path folder, String source) {
    this.folder = folder;
    this.source = "source: " + source + "\nlake: {path: lake, hash_key: a-key}\n";
    configure("");
  }

  Job(Path folder, String url, String user, String password) {
    this(
        folder,
        "{database: {url: '%s', user: '%s', password: '%s'}}".formatted(url, user, password));
  }

  Job(Path folder, SqlDatabase database) {
    this(folder, database.url(), database.user(), database.password());
  }

  /** Sets the settings besides source and lake. */
  void configure(String yaml) {
    try {
      Files.createDirectories(folder);
      Files.writeString(settings(), source + yaml);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Varve api() {
    return Varve.open(Settings.load(settings()));
  }

  Result command(String... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter both = new PrintWriter(output);
    int status = Main.execute(both, both, withSettings(arguments).toArray(String[]::new));
    return new Result(status, output.toString());
  }

  @CanIgnoreReturnValue
  String expect(int status, String... arguments) {
    Result result = command(arguments);
    assertThat(result.status()).as(result.output()).isEqualTo(status);
    return result.output();
  }

  @CanIgnoreReturnValue
  String run() {
    return expect(0, "run");
  }

  /** Requires that the lake is sound, and that no row differs from the database or is in flight. */
  void verifyExactly() {
    assertThat(expect(0, "verify", "--source"))
        .contains("Compared with the database.")
        .doesNotContain("in flight");
  }

  /** The command line, for a process of its own. */
  static List<String> program() {
    return java(Main.class);
  }

  /** A command that runs a class of the tests' class path. */
  static List<String> java(Class<?> main) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        System.getProperty("java.class.path"),
        main.getName());
  }

  Process start(String... arguments) throws IOException {
    return new ProcessBuilder(
            Stream.concat(program().stream(), withSettings(arguments).stream()).toList())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("output").toFile()))
        .start();
  }

  Path lake() {
    return folder.resolve("lake");
  }

  /** The files of the lake and its scratch space that hold a text, once they are unpacked. */
  List<Path> tracesOf(String text) {
    try (Stream<Path> files = Files.walk(lake());
        Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      List<Path> found = new ArrayList<>();
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (contents(file, duck).contains(text)) {
          found.add(file);
        }
      }
      return found;
    } catch (IOException | SQLException e) {
      throw new AssertionError(e);
    }
  }

  private static String contents(Path file, Connection duck) throws IOException, SQLException {
    StringBuilder text = new StringBuilder(Files.readString(file, ISO_8859_1));
    if (file.toString().endsWith(".avro")) {
      try (DataFileReader<Object> records =
          new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
        records.forEach(text::append);
      }
    } else if (file.toString().endsWith(".parquet")) {
      try (PreparedStatement read =
          duck.prepareStatement("SELECT r::VARCHAR FROM read_parquet(?) r")) {
        read.setString(1, file.toString());
        try (ResultSet rows = read.executeQuery()) {
          while (rows.next()) {
            text.append(rows.getString(1));
          }
        }
      }
    }
    return text.toString();
  }

  /** Some columns of each row as text, such as {@code 1 | bolt | NULL}, sorted. */
  List<String> lines(String table, String... columns) {
    return inspect(
        table,
        found -> {
          List<String> lines = new ArrayList<>();
          try (CloseableIterable<Record> rows = IcebergGenerics.read(found).build()) {
            rows.forEach(
                row ->
                    lines.add(
                        Stream.of(columns)
                            .map(column -> text(row.getField(column)))
                            .collect(joining(" | "))));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          return lines.stream().sorted().toList();
        });
  }

  Map<String, String> types(String table) {
    return inspect(
        table,
        found ->
            found.schema().columns().stream()
                .collect(toMap(column -> column.name(), column -> column.type().toString())));
  }

  private <T> T inspect(String table, Function<Table, T> question) {
    try (JdbcCatalog catalog = new JdbcCatalog()) {
      catalog.setConf(new Configuration());
      catalog.initialize(
          "varve",
          Map.of(
              "uri",
              "jdbc:sqlite:" + lake().resolve("catalog.db"),
              "warehouse",
              lake().toString()));
      return question.apply(catalog.loadTable(TableIdentifier.of(table.split("\\.", 2))));
    }
  }

  private static String text(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof List<?> items) {
      return items.stream().map(Job::text).toList().toString();
    }
    return value == null ? "NULL" : value.toString();
  }

  private Path settings() {
    return folder.resolve("varve.yaml");
  }

  private List<String> withSettings(String... arguments) {
    return Stream.concat(Stream.of(arguments), Stream.of("-c", settings().toString())).toList();
  }
}

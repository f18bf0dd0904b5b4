package dev.varve.sparkbenchmark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A history table of one size. It is loaded once, and every merge starts from those very files. */
record Table(Path folder, Source source, int parts, Programs programs, List<String> settings) {
  private static final String HISTORY = "varve.main.orders__history";

  long rows() {
    return source.rows(parts);
  }

  VarveMerge mergeByVarve(Changes changes) throws Exception {
    prepare(changes);
    Usage usage = programs.measureVarve("run", "-c", settingsFile(), "--engine", "spark");
    VarveMerge merge = VarveMerge.of(rows(), usage, programs.lastMessages());
    String found =
        programs.varve(
            "query",
            "-c",
            settingsFile(),
            "--output",
            "csv",
            Source.fingerprintQuery("orders__history"));
    requireEqual(
        "Varve's table and the generator's",
        found.lines().skip(1).collect(joining()),
        source.expectedFingerprint(changes, parts));
    return merge;
  }

  /** Spark is spared the columns and the changelog that only Varve keeps. */
  Usage mergeBySpark() throws Exception {
    prepare(Changes.FEW);
    List<String> kept = List.of((Source.COLUMNS + ", " + Source.VALIDITY).split(", "));
    String unused =
        programs
            .varve("query", "-c", settingsFile(), "--output", "csv", "FROM orders__history LIMIT 1")
            .lines()
            .limit(1)
            .flatMap(header -> Stream.of(header.split(",")))
            .filter(column -> !kept.contains(column))
            .collect(joining(", "));
    programs.sparkSql(
        lake(),
        "ALTER TABLE %s DROP COLUMNS (%s)".formatted(HISTORY, unused),
        "ALTER TABLE %s WRITE UNORDERED".formatted(HISTORY),
        """
        ALTER TABLE %s SET TBLPROPERTIES ('write.merge.mode' = 'merge-on-read', 'write.distribution-mode' = 'none',
          'write.merge.distribution-mode' = 'none', 'write.parquet.compression-level' = '1')\
        """
            .formatted(HISTORY));
    return programs.measureSparkSql(
        lake(),
        Source.script("spark-history-merge.sql").stream()
            .map(sql -> sql.replace("${table}", HISTORY))
            .map(sql -> sql.replace("${raw}", input().toString()))
            .map(sql -> sql.replace("${columns}", Source.COLUMNS))
            .toArray(String[]::new));
  }

  /**
   * Every version's identity, and all columns of the versions that a merge has opened or closed.
   */
  String fingerprintBySpark() throws Exception {
    String query = "SELECT count(*), sum(CAST(xxhash64(%s) AS DECIMAL(20))) FROM " + HISTORY;
    return programs.sparkSql(
        lake(),
        query.formatted(Source.IDENTITY),
        query.formatted(Source.COLUMNS + ", " + Source.VALIDITY)
            + " WHERE _valid_to IS NOT NULL OR edits > 0");
  }

  static void requireEqual(String subject, String one, String other) {
    if (one.isBlank() || !one.equals(other)) {
      throw new IllegalStateException("%s differ: %s and %s".formatted(subject, one, other));
    }
  }

  private void prepare(Changes changes) throws Exception {
    FileUtils.deleteDirectory(lake().toFile());
    FileUtils.deleteDirectory(input().toFile());
    System.err.printf("Preparing %,d rows...%n", rows());
    source.deliverLoad(parts, Files.createDirectories(input()));
    Files.writeString(
        Path.of(settingsFile()),
        """
        source: {path: raw}
        lake: {path: lake}
        defaults: {key: id, time: ts, outputs: [history], write_mode: position_deletes}
        """
            + Programs.VARVE_ON_SPARK
            + String.join("\n", settings));
    Path loaded = folder.resolve("loaded");
    if (Files.exists(loaded)) {
      linkAll(loaded, lake());
      // New links make the load's files look touched, and the timed run would hash them again.
      programs.varve("run", "-c", settingsFile(), "--engine", "embedded");
    } else {
      programs.varve("run", "-c", settingsFile(), "--engine", "embedded");
      Path partial = folder.resolve("partial");
      FileUtils.deleteDirectory(partial.toFile());
      linkAll(lake(), partial);
      Files.move(partial, loaded);
    }
    source.deliver(changes, parts, input());
  }

  /** Only the catalog is ever changed in place. */
  private static void linkAll(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Path target = to.resolve(from.relativize(path));
        if (Files.isDirectory(path) || path.getFileName().toString().startsWith("catalog.db")) {
          Files.copy(path, target);
        } else {
          Files.createLink(target, path);
        }
      }
    }
  }

  private Path lake() {
    return folder.resolve("lake");
  }

  private Path input() {
    return folder.resolve("raw/orders");
  }

  private String settingsFile() {
    return folder.resolve("varve.yaml").toString();
  }
}

package dev.varve.benchmark.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A table that comes as a load each day, as daily-loads.sql defines it. Days count from 1. */
public final class DailyLoads implements AutoCloseable {
  private static final String FILE = "LOAD00000001.parquet";

  private final Dataset data;
  private final Generator generator;
  private final boolean changing;

  /** Unless it is {@code changing}, the loads differ only in their time. */
  public DailyLoads(Dataset data, boolean changing) throws IOException {
    this.data = data;
    this.changing = changing;
    this.generator = data.generator(Job.LOAD);
    generator.define(List.of("SET VARIABLE changing = " + changing));
    turnTo(1);
    generator.define(Scripts.statements("daily-loads", Map.of()));
  }

  /** The one file of a day's load. */
  public Path file(int day) throws IOException {
    turnTo(day);
    return data.kept(
            (changing ? "day-" : "unchanged-day-") + day,
            folder -> generator.copy("FROM daily_file", folder.resolve(FILE)))
        .resolve(FILE);
  }

  /** The table's fingerprint after a day. */
  public String expected(Output output, int day) {
    turnTo(day);
    return generator.fingerprint(output, output.id() + "_today");
  }

  private void turnTo(int day) {
    generator.define(List.of("SET VARIABLE day = " + day));
  }

  @Override
  public void close() {
    generator.close();
  }
}

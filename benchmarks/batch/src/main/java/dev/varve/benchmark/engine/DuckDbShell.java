package dev.varve.benchmark.engine;

import dev.varve.benchmark.data.DuckDb;
import java.nio.file.Path;

/** The floor's process. */
public final class DuckDbShell {
  private DuckDbShell() {}

  public static void main(String[] args) {
    try (DuckDb duckDb = new DuckDb(Path.of(System.getProperty("java.io.tmpdir")))) {
      Shell.serve(args, duckDb::rows);
    }
  }
}

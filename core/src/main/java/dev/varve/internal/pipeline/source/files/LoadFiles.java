package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.config.Config;
import dev.varve.internal.config.LoadSettings;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells the files of full loads from the rest, by each table's settings. */
final class LoadFiles {
  private record Rules(List<PathMatcher> exports, Duration settle) {}

  private final Config config;
  private final Map<TableName, Rules> rules = new HashMap<>();

  LoadFiles(Config config) {
    this.config = config;
  }

  boolean isLoad(SourceFile file, TableName table) {
    return file.loadName(of(table).exports()).isPresent();
  }

  Duration settle(TableName table) {
    return of(table).settle();
  }

  private Rules of(TableName table) {
    return rules.computeIfAbsent(
        table,
        name -> {
          LoadSettings loads =
              config.table(config.routes().tableOf(TableOrigin.named(name))).loads();
          return new Rules(loads.matchers(), loads.settle());
        });
  }
}

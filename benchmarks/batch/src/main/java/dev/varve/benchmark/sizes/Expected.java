package dev.varve.benchmark.sizes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.plan.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the three tables must hold. It is told each change in order of time, with a short summary of
 * the row, since the rows themselves would not fit in memory.
 */
final class Expected {
  private record Version(long from, String summary) {}

  private final Map<Long, Version> open = new HashMap<>();
  private final Fingerprint closed = new Fingerprint();
  private long changes;

  /** Times are in milliseconds since 1970. */
  void upsert(long key, long time, String summary) {
    changes++;
    close(key, time);
    open.put(key, new Version(time, summary));
  }

  void changeKey(long oldKey, long newKey, long time, String summary) {
    close(oldKey, time);
    upsert(newKey, time, summary);
  }

  void truncate(long time) {
    changes++;
    List.copyOf(open.keySet()).forEach(key -> close(key, time));
  }

  private void close(long key, long time) {
    Version version = open.remove(key);
    if (version != null) {
      closed.add(key + "|" + version.summary() + "|" + version.from() + "|" + time);
    }
  }

  /** {@code row} is SQL for a row's key and summary, with a comma between them. */
  void check(Path lake, String row) throws IOException {
    Fingerprint mirror = new Fingerprint();
    Fingerprint history = closed.copy();
    open.forEach(
        (key, version) -> {
          mirror.add(key + "|" + version.summary());
          history.add(key + "|" + version.summary() + "|" + version.from());
        });
    mirror.require(Output.MIRROR, lake, row);
    history.require(Output.HISTORY, lake, row + ", epoch_ms(_valid_from), epoch_ms(_valid_to)");
    Path changelog = Output.MIRROR.folder(lake).resolveSibling(Dataset.TABLE + "__changes");
    Referee.requireEqual(
        "The changelog's count of rows",
        Referee.answer(Layout.ICEBERG, changelog, lake, rows -> "SELECT count(*) FROM " + rows),
        Long.toString(changes));
  }

  /** A count of rows and a sum of their hashes, by a hash that both Java and DuckDB have. */
  private static final class Fingerprint {
    private long rows;
    private long sum;

    void add(String row) {
      rows++;
      sum += Long.parseLong(Hashing.sha256().hashString(row, UTF_8).toString(), 0, 8, 16);
    }

    Fingerprint copy() {
      Fingerprint copy = new Fingerprint();
      copy.rows = rows;
      copy.sum = sum;
      return copy;
    }

    void require(Output output, Path lake, String fields) throws IOException {
      String select =
          "SELECT count(*), coalesce(sum(('0x' || left(sha256(concat_ws('|', %s)), 8))::BIGINT), 0) FROM "
              .formatted(fields);
      Referee.requireEqual(
          "The " + output.id(),
          Referee.answer(Layout.ICEBERG, output.folder(lake), lake, live -> select + live),
          rows + "," + sum);
    }
  }
}

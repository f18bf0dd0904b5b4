package dev.varve.streambenchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;

/** Holds a lake to the workload: each table's row count, and a sum of hashes of all columns. */
final class Referee {
  private static final class Fingerprint {
    private long rows;
    private long sum;

    void add(long hash) {
      rows++;
      sum += hash;
    }

    @Override
    public String toString() {
      return rows + " " + sum;
    }
  }

  private final Messages messages;
  private final Fingerprint changelog = new Fingerprint();
  private final Fingerprint history = new Fingerprint();
  private final Fingerprint mirror = new Fingerprint();

  Referee(Messages messages) throws NoSuchAlgorithmException {
    this.messages = messages;
    Workload workload = messages.workload();
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    for (long event = 0; event < workload.events(); event++) {
      boolean deletes = workload.operation(event).equals("d");
      String line =
          workload.millis(event) + "|" + workload.key(event) + (deletes ? "" : text(event));
      long hash =
          Integer.toUnsignedLong(ByteBuffer.wrap(md5.digest(line.getBytes(UTF_8))).getInt());
      changelog.add(hash);
      if (!deletes) {
        history.add(hash);
        if (workload.isLastOfKey(event)) {
          mirror.add(hash);
        }
      }
    }
  }

  void check(Launcher varve) throws IOException, InterruptedException {
    check(varve, "shop.orders__changes", "_changed_at", changelog);
    check(varve, "shop.orders__history", "_valid_from", history);
    check(varve, "shop.orders", "_changed_at", mirror);
  }

  private void check(Launcher varve, String table, String time, Fingerprint expected)
      throws IOException, InterruptedException {
    boolean typed = messages.encoding() == Messages.Encoding.AVRO;
    String columns =
        Column.ALL.stream()
            .map(column -> typed ? column.typedSql().formatted(column.name()) : column.name())
            .collect(joining(", "));
    String found =
        varve.value(
            """
            SELECT count(*) || ' ' || sum(('0x' || left(md5(concat_ws('|', epoch_ms(%s), id, %s)), 8))::BIGINT)
            FROM %s\
            """
                .formatted(time, columns, table));
    if (!found.equals(expected.toString())) {
      throw new IOException(
          "%s is wrong: its rows and hash are %s, not %s.".formatted(table, found, expected));
    }
  }

  private static String text(long event) {
    return Column.valuesOf(event).stream()
        .filter(Objects::nonNull)
        .map(value -> "|" + value)
        .collect(joining());
  }
}

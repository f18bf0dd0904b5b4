package dev.varve.faults;

import dev.varve.testing.Pipeline;
import java.util.Random;

/** Input of several batches for two tables, so that a process has long work to be disturbed in. */
final class Backlog {
  private static final int DAYS = 4;
  private static final int ROWS_A_FILE = 600;

  private Backlog() {}

  static Pipeline writeTo(Pipeline pipeline) {
    pipeline.settings(Workload.SETTINGS + "tuning: {batch_files: 2}\n");
    Random random = new Random(1);
    for (String table : new String[] {"items", "orders"}) {
      for (int day = 1; day <= DAYS; day++) {
        pipeline.write("%s/2024030%d-000000000.csv".formatted(table, day), changes(day, random));
      }
    }
    return pipeline;
  }

  private static String changes(int day, Random random) {
    StringBuilder text = new StringBuilder("Op,ts,id,name\n");
    for (int row = 0; row < ROWS_A_FILE; row++) {
      String operation = random.nextInt(10) == 0 ? "D" : "U";
      text.append(
          "%s,2024-03-0%d 00:00:00,%d,name %x\n"
              .formatted(operation, day, random.nextInt(ROWS_A_FILE), random.nextLong()));
    }
    return text.append("I,2024-03-0%d 00:00:00,,keyless\n".formatted(day)).toString();
  }
}

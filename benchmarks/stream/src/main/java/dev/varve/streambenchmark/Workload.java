package dev.varve.streambenchmark;

/**
 * Events numbered from 0, a millisecond apart. They pass over the keys four times: an insert, then
 * updates, with a delete for every tenth key in the last pass.
 */
record Workload(long events) {
  private static final int PASSES = 4;
  private static final long START_MILLIS = 1_709_251_200_000L;

  /** A prime above any number of keys, so that a pass meets each key once, in no useful order. */
  private static final long STRIDE = 2_147_483_647L;

  long key(long event) {
    return event % keys() * STRIDE % keys();
  }

  String operation(long event) {
    if (event < keys()) {
      return "c";
    }
    return isLastOfKey(event) && key(event) % 10 == 0 ? "d" : "u";
  }

  boolean isLastOfKey(long event) {
    return event + keys() >= events;
  }

  long millis(long event) {
    return START_MILLIS + event;
  }

  private long keys() {
    return events / PASSES;
  }
}

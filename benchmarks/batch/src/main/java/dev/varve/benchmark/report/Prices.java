package dev.varve.benchmark.report;

/** What a trial would cost in US East, if it took as long there and no minimum were charged. */
final class Prices {
  /** Fargate on x86: a vCPU with 4 GB, the same share that a Glue DPU has. */
  private static final double FARGATE_CORE_HOUR = 0.04048 + 4 * 0.004445;

  /** Glue 6.0, whose DPU has four cores. */
  private static final double GLUE_CORE_HOUR = 0.308 / 4;

  private static final double ATHENA_BYTE = 5.0 / (1L << 40);
  private static final long ATHENA_LEAST_BYTES = 10L << 20;

  private Prices() {}

  static double dollars(Result result) {
    double coreHours = result.machine().cores() * result.wall() / 3600;
    long leastBytes = ATHENA_LEAST_BYTES * result.trial().job().steps();
    return switch (result.trial().contender().program()) {
      case VARVE, DUCKDB -> coreHours * FARGATE_CORE_HOUR;
      case SPARK -> coreHours * GLUE_CORE_HOUR;
      case TRINO -> Math.max(leastBytes, result.median().bytesScanned()) * ATHENA_BYTE;
    };
  }
}

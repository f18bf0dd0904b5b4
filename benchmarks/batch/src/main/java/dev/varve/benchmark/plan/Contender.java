package dev.varve.benchmark.plan;

import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import java.util.Locale;
import java.util.OptionalInt;

/** A program, the kind of table that it writes, and how it is run. */
public record Contender(Program program, Layout layout, Mode mode) {
  public static final Contender VARVE = varve(Layout.ICEBERG);
  public static final Contender VARVE_THREE_TABLES = VARVE.in(Mode.THREE_TABLES);
  public static final Contender VARVE_IN_4GB = VARVE.in(Mode.WITHIN_4GB);
  public static final Contender VARVE_DECLARED = VARVE.in(Mode.TYPES_DECLARED);
  public static final Contender SPARK_WARM = spark(Layout.ICEBERG);
  public static final Contender SPARK_COLD = SPARK_WARM.in(Mode.COLD);
  public static final Contender TRINO = new Contender(Program.TRINO, Layout.ICEBERG, Mode.WARM);
  public static final Contender FLOOR = new Contender(Program.DUCKDB, Layout.BARE, Mode.WARM);
  public static final Contender FLOOR_COLD = FLOOR.in(Mode.COLD);

  public enum Program {
    VARVE,
    SPARK,
    TRINO,
    DUCKDB
  }

  /** All but {@link #WARM} start a process for each step. The last four are Varve's alone. */
  public enum Mode {
    COLD,
    WARM,
    THREE_TABLES,
    WITHIN_2GB,
    WITHIN_4GB,
    TYPES_DECLARED;

    /** The limit that Varve is given, and that its process must keep to. */
    public OptionalInt gigabytes() {
      return switch (this) {
        case WITHIN_2GB -> OptionalInt.of(2);
        case WITHIN_4GB -> OptionalInt.of(4);
        default -> OptionalInt.empty();
      };
    }
  }

  public static Contender varve(Layout layout) {
    return new Contender(Program.VARVE, layout, Mode.COLD);
  }

  public static Contender spark(Layout layout) {
    return new Contender(Program.SPARK, layout, Mode.WARM);
  }

  public Contender in(Mode otherMode) {
    return new Contender(program, layout, otherMode);
  }

  /** Whether this is an engine that users could choose instead of Varve. */
  public boolean rivals() {
    return program == Program.SPARK || program == Program.TRINO;
  }

  boolean can(Job job, Output output) {
    if (job.onlyReads() && output == Output.HISTORY) {
      return false;
    }
    if (program == Program.VARVE) {
      return !(mode == Mode.THREE_TABLES && Job.QUERIES.contains(job));
    }
    boolean plain = job == Job.LOAD || job == Job.HUNDRED || Job.MERGES.contains(job);
    return switch (layout) {
      case BARE -> plain;
      case PARQUET -> job != Job.EXPLAIN && (plain || output == Output.MIRROR);
      // Its MERGE matches by record key alone, so it cannot close one version and open another.
      case HUDI -> job != Job.EXPLAIN && output == Output.MIRROR;
      default -> job != Job.EXPLAIN;
    };
  }

  /** As --engines has it, such as {@code spark-delta_vectors-warm}. */
  public String id() {
    return (program + "-" + layout + "-" + mode).toLowerCase(Locale.ROOT);
  }

  public String title() {
    String warmth = mode == Mode.WARM ? ", warm" : ", cold";
    return switch (program) {
      case VARVE -> "Varve" + (layout == Layout.ICEBERG ? "" : ", " + layout.title()) + varveMode();
      case SPARK -> "Spark, " + (layout == Layout.ICEBERG ? "tuned" : layout.title()) + warmth;
      case TRINO -> "Trino" + warmth;
      case DUCKDB -> mode == Mode.WARM ? "DuckDB floor" : "DuckDB floor, cold";
    };
  }

  private String varveMode() {
    if (mode.gigabytes().isPresent()) {
      return ", " + mode.gigabytes().getAsInt() + " GB";
    }
    return switch (mode) {
      case THREE_TABLES -> ", three tables";
      case TYPES_DECLARED -> ", types declared";
      default -> "";
    };
  }
}

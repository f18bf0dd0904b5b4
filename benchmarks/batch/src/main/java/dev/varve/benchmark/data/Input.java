package dev.varve.benchmark.data;

/** The kind of files in which a table arrives. */
public enum Input {
  PARQUET("Parquet", "parquet"),
  CSV("CSV", "csv"),
  CSV_ONE_FILE("one CSV file", "csv"),
  CSV_NO_HEADER("CSV without a header", "csv"),
  CSV_GZIP("gzipped CSV", "csv.gz"),
  /** Debezium's events stand in for the first load, and no job follows them. */
  DEBEZIUM("Debezium's JSON", "jsonl");

  private final String title;
  private final String extension;

  Input(String title, String extension) {
    this.title = title;
    this.extension = extension;
  }

  public String title() {
    return title;
  }

  public String extension() {
    return extension;
  }

  public boolean isCsv() {
    return extension.startsWith("csv");
  }

  public boolean hasHeader() {
    return this != CSV_NO_HEADER;
  }
}

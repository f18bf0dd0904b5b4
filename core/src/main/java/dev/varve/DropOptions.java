package dev.varve;

/**
 * How a table is dropped.
 *
 * @param dryRun whether only to report what would go
 */
public record DropOptions(boolean dryRun) {
  public static DropOptions defaults() {
    return new DropOptions(false);
  }
}

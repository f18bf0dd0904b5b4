package dev.varve;

/**
 * How to rebuild.
 *
 * @param purge whether it may remove for good what stricter privacy settings no longer allow.
 *     Without that, such a table is left as it is, and the report says what would go
 * @param dryRun whether only to report what would change
 */
public record RebuildOptions(boolean purge, boolean dryRun) {
  public static RebuildOptions defaults() {
    return new RebuildOptions(false, false);
  }

  public RebuildOptions withPurge(boolean value) {
    return new RebuildOptions(value, dryRun);
  }

  public RebuildOptions withDryRun(boolean value) {
    return new RebuildOptions(purge, value);
  }
}

package dev.varve.internal.state.changelog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.VarveException;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Table;

/** The version of what Varve stores in a lake, recorded with every commit. */
public final class FormatVersion {
  public static final int CURRENT = 2;

  private FormatVersion() {}

  /** Reads the marker of a table that Varve must have written, in a version that it knows. */
  public static <T> T read(Table table, Class<T> type) {
    String marker =
        table
            .marker()
            .orElseThrow(
                () ->
                    VarveException.failed(
                        "The lake has a table %s that Varve did not make. Rename or drop it, or"
                            + " exclude the source table.",
                        table.name()));
    int version = StoredJson.read(marker, JsonNode.class).path("format_version").asInt();
    if (version > CURRENT) {
      throw VarveException.failed(
          "%s has format version %d, but this Varve knows only %d. Upgrade Varve.",
          table.name(), version, CURRENT);
    }
    return StoredJson.read(marker, type);
  }
}

package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.Remarks;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells the user how a batch changes a table's columns. */
final class SchemaChanges {
  private SchemaChanges() {}

  static void describe(Schema before, Schema after, Remarks remarks) {
    Map<String, Column> left = new LinkedHashMap<>();
    before
        .columns()
        .forEach(old -> left.putIfAbsent(Names.fold(after.renames().column(old.name())), old));
    for (Column column : after.columns()) {
      describe(left.remove(Names.fold(column.name())), column, remarks)
          .ifPresent(remarks::schemaChanged);
    }
    left.values()
        .forEach(
            old ->
                remarks.schemaChanged(
                    "%s the column '%s'."
                        .formatted(remarks.verb("Removed", "remove"), old.name())));
  }

  private static Optional<String> describe(@Nullable Column old, Column column, Remarks remarks) {
    String type = column.type() == Scalar.UNKNOWN ? "empty so far" : column.type().spelling();
    if (old == null) {
      return Optional.of(
          "%s the column '%s' (%s).".formatted(remarks.verb("Added", "add"), column.name(), type));
    }
    if (!old.name().equals(column.name())) {
      return Optional.of(
          "%s the column '%s' to '%s'."
              .formatted(remarks.verb("Renamed", "rename"), old.name(), column.name()));
    }
    return old.type().equals(column.type()) || old.type() == Scalar.UNKNOWN
        ? Optional.empty()
        : Optional.of(
            "%s the column '%s' from %s to %s."
                .formatted(
                    remarks.verb("Changed", "change"), column.name(), old.type().spelling(), type));
  }
}

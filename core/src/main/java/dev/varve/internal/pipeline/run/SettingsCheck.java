package dev.varve.internal.pipeline.run;

import dev.varve.VarveException;
import dev.varve.internal.config.From;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.replay.OrderCheck;
import dev.varve.internal.pipeline.replay.PrivacyChange;
import dev.varve.internal.pipeline.replay.SettingsChange;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableState;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stops a table whose settings cannot work, or would mix two rules in one changelog. */
final class SettingsCheck {
  private SettingsCheck() {}

  /** Messages may name the key, so this waits until there are rows. */
  static void requireKey(TableSettings settings, TableState known, Delivery delivery) {
    boolean hasRows =
        known.schema().columns().stream().anyMatch(column -> !column.name().equals(From.SHARD))
            || delivery.rows().slices().stream().anyMatch(SettingsCheck::hasValues);
    if (hasRows && settings.mode() == TableSettings.Mode.MERGE && settings.key().isEmpty()) {
      throw VarveException.failed(
          "It has no key. Name the key's columns with --key or 'key', or declare 'mode: append' or"
              + " 'mode: replace'.");
    }
  }

  /** A truncate has none, but may name its shard. */
  private static boolean hasValues(Slice slice) {
    return slice.fields().stream().anyMatch(field -> !field.name().equals(From.SHARD));
  }

  static void requireSameReading(TableName table, SettingsChange change) {
    if (!change.differences().isEmpty()) {
      throw VarveException.failed(
          "The settings would alter its old rows: %s. Change them back, or apply them to all rows"
              + " with 'varve rebuild %s'.",
          String.join("; ", change.differences()), table);
    }
  }

  /** Only a rebuild applies privacy settings to old rows, and only one that is confirmed purges. */
  static void requireSamePrivacy(TableRequest request, PrivacyChange change, boolean dryRun) {
    if (!request.rebuild() && change.altersRows()) {
      throw VarveException.failed(
          "The privacy settings would alter its old rows. Change them back, or apply them to all"
              + " rows with 'varve rebuild %s --yes', which will %s.",
          request.table(), change.effect());
    }
    if (change.purges() && !request.mayPurge() && !dryRun) {
      throw VarveException.failed(
          "A rebuild would %s. Nothing was changed. Confirm it with 'varve rebuild %s --yes'.",
          change.effect(), request.table());
    }
  }

  /** A mirror or history that is no longer kept up would go on holding what is purged. */
  static void requireAllOutputs(TableName table, TableSettings settings, Set<Output> existing) {
    for (Output output : existing) {
      if (!settings.derived().contains(output)) {
        throw VarveException.failed(
            "%s still holds what the privacy settings would purge, but 'outputs' no longer names"
                + " it. Add '%s' to 'outputs', and run 'varve rebuild %s --yes'.",
            output.of(table), output.word(), table);
      }
    }
  }

  static void requireTodaysOrder(TableName table, OrderCheck.Result order) {
    order
        .problem(table)
        .ifPresent(
            problem -> {
              throw VarveException.failed("%s", problem);
            });
  }

  static void requireSameOrder(
      TableName table, TableSettings settings, @Nullable ChangelogMarker state) {
    if (state == null || state.schema().columns().isEmpty()) {
      return;
    }
    if (ChangeOrder.differs(state.tableSettings(), settings)) {
      throw VarveException.failed(
          "Its changes were ordered by %s, and the settings now say %s. Change them back, or apply"
              + " them to all rows with 'varve rebuild %s'.",
          ChangeOrder.describe(state.tableSettings(), settings),
          ChangeOrder.describe(settings, settings),
          table);
    }
  }
}

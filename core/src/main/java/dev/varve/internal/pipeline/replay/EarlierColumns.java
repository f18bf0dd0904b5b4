package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.files.csv.DeclaredFields;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Headerless;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the files without a header whose fields {@code earlier_columns} now names otherwise. */
final class EarlierColumns {
  private EarlierColumns() {}

  /** The new names for each such file, by id. */
  static Map<Long, Headerless> changed(
      TableLog log, TableSettings now, Map<Long, InputFields> fields) {
    Map<Long, Headerless> changed = new TreeMap<>();
    // Without it, 'columns' says nothing of the past.
    if (now.columns().earlier().isEmpty()) {
      return changed;
    }
    Renames renames = log.schema().renames().plus(now.columns().renames());
    for (LedgerEntry file : log.taken()) {
      Headerless had = requireNonNull(fields.get(file.id())).headerless();
      if (had == null) {
        continue;
      }
      DeclaredFields declared = DeclaredFields.of(file, now);
      List<String> names = declared.forWidth(had.names().size());
      if (names.size() != had.names().size()) {
        continue;
      }
      DeclaredFields old = new DeclaredFields(had.names(), now);
      List<Integer> places =
          IntStream.range(0, names.size())
              .filter(
                  i ->
                      !Names.same(renames.column(names.get(i)), renames.column(had.names().get(i))))
              .boxed()
              .toList();
      if (places.isEmpty()) {
        continue;
      }
      // A load's before-images mean nothing, so a field can become one by being left out.
      Predicate<String> canBeGiven =
          name ->
              isPlainData(declared, name)
                  || (file.load() != null && declared.oldValues().contains(name));
      if (places.stream()
          .allMatch(i -> isPlainData(old, had.names().get(i)) && canBeGiven.test(names.get(i)))) {
        changed.put(file.id(), new Headerless(names, false));
      } else if (!log.retractions().isRetracted(file)) {
        throw VarveException.failed(
            "%1$s was taken with the fields %2$s, and the settings now give it %3$s. A rebuild"
                + " cannot move its key, time, sequence or before-images. Change the settings back"
                + " and run 'varve retract %4$s %1$s'. Then correct them again, and copy the file"
                + " into its folder under another name. %5$s",
            file.origin().path(),
            had.names(),
            names,
            log.table(),
            UnappliedSettings.startAgain(log.table()));
      }
    }
    return changed;
  }

  /** Whether a field of the file is a before-image under its new names. */
  static boolean becomesOldValue(
      InputField field, InputFields file, @Nullable Headerless names, TableSettings now) {
    return names != null
        && new DeclaredFields(names.names(), now)
            .oldValues()
            .contains(file.nameUnder(names, field.name()));
  }

  private static boolean isPlainData(DeclaredFields fields, String name) {
    return !fields.orders(name)
        && !fields.oldValues().contains(name)
        && !fields.settings().isKey(name)
        && !Names.same(
            name,
            requireNonNullElse(fields.settings().capture().operation(), LoggedSlices.OPERATION));
  }
}

package dev.varve.internal.pipeline.run;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.privacy.KeyForms;
import dev.varve.internal.pipeline.privacy.NameCheck;
import dev.varve.internal.pipeline.privacy.Protector;
import dev.varve.internal.pipeline.privacy.StoredValueLookup;
import dev.varve.internal.pipeline.privacy.StoredValues;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.erasures.RecordedKeys;
import dev.varve.internal.state.expiries.Expiries;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a batch's new input through the privacy settings, and words what they did. */
final class PrivacyStep {
  private final Session session;
  private final Protector rules;
  private final boolean isNew;

  /** The marker is null for a table that has no changelog yet. */
  PrivacyStep(Session session, TableSettings settings, @Nullable ChangelogMarker marker) {
    this.session = session;
    this.rules = Protector.of(session, settings, marker == null ? Schema.EMPTY : marker.schema());
    this.isNew =
        marker == null
            || marker.schema().columns().isEmpty()
            || !marker.tableSettings().privacy().equals(settings.privacy());
  }

  /**
   * The input as it may be stored.
   *
   * @param trial gives the log that some input would make, for the rows that need stored values
   */
  Delivery protect(Delivery read, Function<Delivery, TableLog> trial, Remarks remarks) {
    if (rules.privacy().isEmpty()) {
      return read;
    }
    new NameCheck(rules, read.rows()).run(session, isNew, remarks);
    Protector.Result result = apply(read, StoredValues.NONE);
    if (!result.unresolved().isEmpty()) {
      TableLog log = trial.apply(read.with(result.rows(), read.more()));
      result = apply(read, new StoredValueLookup(session, log, rules).of(result.unresolved()));
      requireResolved(read, result);
    }
    if (result.leftOut() > 0) {
      remarks.note(
          "Besides the rows counted here, 'where' %s %s."
              .formatted(
                  remarks.isDryRun() ? "would leave out" : "left out",
                  Words.count(result.leftOut(), "row")));
    }
    return read.with(result.rows(), read.more());
  }

  /** Takes all of a batch's rows, once they are protected. */
  void carryKeysOver(Catalog catalog, TableName table, Delivery delivery) {
    List<Slice> slices =
        delivery.rows().slices().stream().filter(slice -> slice.protection() != null).toList();
    TableSettings settings = rules.settings();
    if (slices.isEmpty() || settings.key().stream().allMatch(rules::isStoredAsItComes)) {
      return;
    }
    for (RecordedKeys records :
        List.of(
            new Erasures(session, catalog).keysOf(table),
            new Expiries(session, catalog, table).keys())) {
      KeyForms.carryOver(session, records, slices, settings, rules.schema().renames());
    }
  }

  void review(TableLog staged, Remarks remarks) {
    new StoredValueLookup(session, staged, rules).noteIncompleteEntries(remarks);
  }

  /** A name in the defaults need not be in every table, so only one that is in none is reported. */
  static void noteUnmatchedNames(List<TableProgress> tables) {
    Map<String, List<TableProgress>> seekers = new TreeMap<>();
    Set<String> found = new HashSet<>();
    for (TableProgress table : tables) {
      table
          .remarks()
          .namesSought()
          .forEach(
              (name, isThere) -> {
                seekers.computeIfAbsent(name, first -> new ArrayList<>()).add(table);
                if (isThere) {
                  found.add(name);
                }
              });
    }
    seekers.keySet().removeAll(found);
    seekers.forEach(
        (name, all) ->
            all.get(0)
                .remarks()
                .note(
                    "%s matches no column of %s.%s If it is misspelt, correct it, and run 'varve rebuild'."
                        .formatted(
                            name,
                            Remarks.some(
                                all.stream().map(table -> table.name().toString()).toList()),
                            name.startsWith("'*")
                                ? " It may still match fields within JSON text or maps, which this"
                                    + " check does not see."
                                : "")));
  }

  private Protector.Result apply(Delivery read, StoredValues stored) {
    return rules.apply(session, read.rows(), Protector::isFromSource, stored);
  }

  private void requireResolved(Delivery read, Protector.Result result) {
    if (result.unresolved().isEmpty()) {
      return;
    }
    Relation first =
        TaskRunner.of(session)
            .gather("open", Rows.union(result.unresolved()), (task, some) -> some.limit(1));
    session.forEach(
        Sql.of("SELECT input, row_no FROM %s ORDER BY ALL LIMIT 1", first),
        row -> {
          long input = row.getLong(1);
          throw VarveException.failed(
              "Row %d of %s leaves out an unchanged value that 'where' or 'compute' needs (they"
                  + " read %s), and the table does not hold it for that key. If the key's earlier"
                  + " input is still to come, run again once it has. Otherwise change the"
                  + " expression, or have the source send whole rows and retract this input.",
              row.getLong(2),
              read.inputs().stream()
                  .filter(own -> own.id() == input)
                  .findFirst()
                  .orElseThrow()
                  .origin()
                  .path(),
              String.join(", ", rules.columnsRead()));
        });
  }
}

package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.runs.Freshness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Completes the imported rows of a batch, and tells the user what is unusual about them. */
final class Imports {
  private record Finding(String kind, long gap, long count, String row, String nextRow) {}

  private final Session session;
  private final Ingest.Base base;
  private final List<Input> inputs;
  private final Remarks remarks;

  Imports(Session session, Ingest.Base base, List<Input> inputs, Remarks remarks) {
    this.session = session;
    this.base = base;
    this.inputs = inputs;
    this.remarks = remarks;
  }

  /** The good rows of a batch, with the deletes that its imported versions call for. */
  AcceptedRows complete(AcceptedRows good, List<CheckedSlice> slices, Schema schema) {
    Map<ImportMark, List<Input>> byImport = new LinkedHashMap<>();
    slices.stream()
        .flatMap(checked -> ImportedSlice.of(checked.slice()).stream())
        .forEach(
            own ->
                byImport
                    .computeIfAbsent(own.mark(), mark -> new ArrayList<>())
                    .addAll(own.slice().inputs()));
    Rows rows = good.rows();
    if (byImport.isEmpty() || rows == null) {
      return good;
    }
    List<Rows> all = new ArrayList<>(List.of(rows.where(Sql.of("ends IS NULL"))));
    Map<Long, Long> dropped = new HashMap<>(good.dropped());
    Key key = Key.of(schema, base.settings().key());
    byImport.forEach(
        (mark, files) -> {
          Rows versions =
              rows.where(
                  Sql.of("ends IS NOT NULL AND %s", Sql.in(Sql.of("input"), Input.ids(files))));
          VersionEnds ends = new VersionEnds(session, key, mark, versions);
          boolean isNew = mark.firstInput() >= LedgerEntry.nextId(base.entries());
          if (isNew) {
            review(mark, ends.findings(session));
          }
          Rows deletes = ends.deletes();
          Map<Long, Long> added = countByInput(deletes);
          added.forEach((input, count) -> dropped.merge(input, -count, Long::sum));
          all.add(ends.starts());
          all.add(deletes);
          if (isNew) {
            noteColumns(slices, mark);
            noteDeletes(added.values().stream().mapToLong(Long::longValue).sum());
            noteNewer(Rows.union(List.of(versions.select("stamp"), deletes.select("stamp"))));
          }
        });
    return new AcceptedRows(Rows.union(all), good.rejects(), dropped);
  }

  /** A load of 1970 would count as older than all the history, which would then replace it. */
  static void requireDatedLoads(TableLog log) {
    if (!log.hasImports()) {
      return;
    }
    for (Load load : log.timeline().loads()) {
      if (load.time() == 0) {
        throw VarveException.failed(
            "The load %s carries no time, so imported history would count as newer and replace its"
                + " rows. Set load_time to when it was made%s.",
            load.head().origin().path(),
            load.head().batch() == log.batch()
                ? ""
                : ", have it taken again with 'varve drop %s' and a run, and then import"
                    .formatted(log.table()));
      }
    }
  }

  private void review(ImportMark mark, Relation found) {
    List<Finding> findings =
        session.list(
            Sql.of(
                """
                SELECT kind, short_gap, n, first.input, first.row_no, first.next_input, first.next_row
                FROM (SELECT kind, short_gap, sum(n)::BIGINT AS n, min(example) AS first
                      FROM %s GROUP BY kind, short_gap)
                QUALIFY row_number() OVER (PARTITION BY kind ORDER BY n DESC, short_gap) = 1\
                """,
                found),
            row ->
                new Finding(
                    row.getString(1),
                    row.getLong(2),
                    row.getLong(3),
                    place(row.getLong(4), row.getLong(5)),
                    place(row.getLong(6), row.getLong(7))));
    long followed =
        findings.stream()
            .filter(each -> each.kind.equals("followed"))
            .mapToLong(Finding::count)
            .sum();
    for (Finding finding : findings) {
      if (finding.kind.equals("overlap")) {
        remarks.note(
            "Found %s, such as %s with %s. The version that begins later cuts the other short."
                .formatted(Words.count(finding.count, "overlap"), finding.row, finding.nextRow));
      } else if (finding.kind.equals("short")
          && mark.endGap() == null
          && finding.count >= followed) {
        throw VarveException.failed(
            "The version in %1$s ends %2$s before the one in %3$s begins, which happens for %4$s."
                + " If such an end is the last moment of its version, import with --end-gap %2$s."
                + " If the key was deleted in between, import with --end-gap 0.",
            finding.row,
            asArgument(finding.gap),
            finding.nextRow,
            Words.count(finding.count, "version"));
      }
    }
  }

  private static String asArgument(long micros) {
    long millis = (micros + 999) / 1000;
    return millis == Duration.ofDays(1).toMillis()
        ? "1d"
        : millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
  }

  private String place(long id, long row) {
    Input input = inputs.stream().filter(each -> each.id() == id).findFirst().orElseThrow();
    return input.origin().path() + " row " + row;
  }

  private void noteColumns(List<CheckedSlice> slices, ImportMark mark) {
    Schema before = base.state() == null ? Schema.EMPTY : base.state().schema();
    Set<String> leftOut = new LinkedHashSet<>();
    Set<String> added = new LinkedHashSet<>();
    for (CheckedSlice checked : slices) {
      List<String> names = Field.names(checked.slice().fields());
      for (int i = 0;
          i < names.size() && mark.equals(checked.slice().inputs().get(0).origin().imported());
          i++) {
        String name = names.get(i);
        if (!checked.roles().data().contains(i)) {
          leftOut.add(name);
        } else if (!before.columns().isEmpty() && before.indexOf(name) < 0) {
          added.add(name);
        }
      }
    }
    leftOut.removeIf(
        name -> Names.same(name, mark.validFrom()) || Names.same(name, mark.validTo()));
    if (!leftOut.isEmpty()) {
      remarks.note("Not taken as data: %s.".formatted(String.join(", ", leftOut)));
    }
    if (!added.isEmpty()) {
      remarks.note(
          "Only the import has %s. If that is not the source's data, the import needs --exclude-columns."
              .formatted(String.join(", ", added)));
    }
  }

  private void noteDeletes(long deletes) {
    if (deletes > 0) {
      remarks.note(
          "The rows counted include %s, for ends that no version follows at once."
              .formatted(Words.count(deletes, "delete")));
    }
  }

  private void noteNewer(Rows changes) {
    Freshness.newestChange(base.retractions().counted(base.entries()))
        .ifPresent(
            newest -> {
              long newer =
                  TaskRunner.of(session).count(changes.where(Sql.of("stamp > %s", number(newest))));
              if (newer > 0) {
                remarks.note(
                    "The mirror takes %s from after the source's newest change, which is of %s."
                        .formatted(Words.count(newer, "imported row"), Micros.toInstant(newest)));
              }
            });
  }

  private Map<Long, Long> countByInput(Rows rows) {
    Map<Long, Long> counts = new HashMap<>();
    session.forEach(
        TaskRunner.of(session)
            .gather("counting", rows, (task, some) -> some.countedBy("input"))
            .query(),
        row -> counts.merge(row.getLong(1), row.getLong(2), Long::sum));
    return counts;
  }
}

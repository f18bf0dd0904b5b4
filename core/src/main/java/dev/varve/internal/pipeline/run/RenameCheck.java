package dev.varve.internal.pipeline.run;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A rename holds for good, so one that would lose values, or that has been changed, needs a word.
 */
final class RenameCheck {
  private RenameCheck() {}

  /** The log is read only if two columns are to become one. */
  static void run(
      Session session,
      ChangelogMarker state,
      Supplier<TableLog> log,
      TableSettings settings,
      Remarks remarks) {
    Renames applied = state.schema().renames();
    Renames wanted = settings.columns().renames();
    Renames all = applied.plus(wanted);
    state.tableSettings().columns().renames().names().keySet().stream()
        .filter(old -> !wanted.names().containsKey(old))
        .forEach(
            old ->
                remarks.note(
                    "The rename of '%s' to '%s' is gone from the settings, but still holds. To rename the column again, use 'renames: {%2$s: other_name}'."
                        .formatted(old, all.column(old))));
    if (all.equals(applied)) {
      return;
    }
    applied
        .names()
        .forEach(
            (old, name) -> {
              if (!Names.same(all.column(old), all.column(name))) {
                throw VarveException.failed(
                    "'%s' has been renamed to '%s', and 'renames' now says '%s'. To give the column"
                        + " that name, add '%2$s: %3$s' to 'renames'.",
                    old, name, all.column(old));
              }
            });
    List<Column> columns = state.schema().columns();
    Map<String, List<Integer>> joined =
        IntStream.range(0, columns.size())
            .boxed()
            .collect(groupingBy(i -> Names.fold(all.column(columns.get(i).name()))));
    joined.values().stream()
        .filter(some -> some.size() > 1)
        .forEach(some -> requireOneValue(session, log.get(), some));
  }

  private static void requireOneValue(Session session, TableLog log, List<Integer> positions) {
    List<Column> columns = log.schema().columns();
    Sql texts = Sql.list(positions, i -> Conversion.toText(Schema.alias(i), columns.get(i).type()));
    Rows clashes =
        ReceivedRows.of(log)
            .sparingRepeats()
            .scan(log.entries(), positions.stream().map(Schema::alias).toList(), List.of())
            .where(Sql.of("list_unique([%s]) > 1", texts));
    long rows = TaskRunner.of(session).count(clashes);
    if (rows > 0) {
      throw VarveException.failed(
          "'renames' would make one column of '%s', which have different values in %s. Choose"
              + " another name.",
          positions.stream().map(i -> columns.get(i).name()).collect(joining("' and '")),
          Words.count(rows, "row"));
    }
  }
}

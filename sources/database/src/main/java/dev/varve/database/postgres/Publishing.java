package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.varve.database.postgres.PgTable.Column;
import dev.varve.database.postgres.PgTable.Leaf;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one table is to be published. PostgreSQL refuses UPDATE and DELETE on a table that publishes
 * them without a replica identity, so such a table is never put where that could happen.
 *
 * @param publication null if it is to be in none
 * @param problem why it cannot be taken, with the statement that mends that
 */
record Publishing(@Nullable String publication, @Nullable String problem) {
  static final Publishing NOT_AT_ALL = new Publishing(null, null);

  /**
   * @param user quoted, for statements
   */
  static Publishing of(
      PgTable table, TableSettings settings, Publications publications, String user) {
    String problem = access(table, user);
    if (problem == null && settings.mode() == TableSettings.Mode.REPLACE) {
      return NOT_AT_ALL;
    }
    boolean appends = settings.mode() == TableSettings.Mode.APPEND;
    String publication = appends ? publications.ofInserts() : publications.ofChanges();
    problem = problem != null ? problem : logging(table);
    problem = problem != null || appends ? problem : identity(table, settings);
    if (problem == null && !table.owned() && !table.publications().containsKey(publication)) {
      problem =
          "Only its owner can publish it. Run: GRANT %s TO %s; or have a superuser publish it: ALTER PUBLICATION %s ADD TABLE %s;"
              .formatted(table.owner(), user, publication, table.only());
    }
    return problem == null ? new Publishing(publication, null) : new Publishing(null, problem);
  }

  private static @Nullable String access(PgTable table, String user) {
    if (!table.visible() || !table.captured().stream().allMatch(Column::readable)) {
      String columns =
          table.leftOut().isEmpty()
              ? ""
              : " (" + Sql.list(table.captured(), column -> identifier(column.name())).text() + ")";
      return "It may not be read. Run: GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT%s ON %s TO %2$s;"
          .formatted(identifier(table.schema()), user, columns, table.sql());
    }
    if (table.captured().isEmpty()) {
      return "It has no columns. Exclude it.";
    }
    return table.filtered()
        ? "Row security would hide rows from a copy. Run: ALTER ROLE %s BYPASSRLS;".formatted(user)
        : null;
  }

  private static @Nullable String logging(PgTable table) {
    return table.leaves().stream()
        .filter(leaf -> !leaf.logged())
        .map(
            leaf ->
                "The changes of %1$s are not in the log. Declare 'mode: replace', exclude it, or run: ALTER TABLE %1$s SET LOGGED;"
                    .formatted(leaf.name()))
        .findFirst()
        .orElse(null);
  }

  private static @Nullable String identity(PgTable table, TableSettings settings) {
    List<String> key = settings.orKey(table.key()).asSent().key();
    String otherwise = "declare 'mode: append' or 'mode: replace', or exclude it.";
    // Only a primary key is passed on to the partitions that are made later.
    if (key.isEmpty() || (table.partitioned() && !table.hasPrimaryKey())) {
      return "It has no primary key, or only a deferrable one, so it is not published. Give it one,"
          + " "
          + otherwise;
    }
    UnaryOperator<String> renamed = settings.columns().renames()::column;
    Predicate<Stream<String>> holdsKey =
        columns -> {
          List<String> names = columns.map(renamed).toList();
          return key.stream().allMatch(part -> Names.contains(names, renamed.apply(part)));
        };
    if (!holdsKey.test(table.captured().stream().map(Column::name))) {
      return "Its key %s names a column that it lacks, or that is generated. Correct 'key', %s"
          .formatted(key, otherwise);
    }
    List<Leaf> blind =
        table.leaves().stream()
            .filter(leaf -> !leaf.wholeRows() && !holdsKey.test(leaf.identity().stream()))
            .toList();
    return blind.isEmpty()
        ? null
        : "The log would not name the key of an updated or deleted row, so it is not published."
            + " Run: "
            + blind.stream()
                .map(leaf -> "ALTER TABLE %s REPLICA IDENTITY FULL;".formatted(leaf.name()))
                .collect(joining(" "));
  }
}

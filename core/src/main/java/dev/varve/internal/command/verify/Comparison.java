package dev.varve.internal.command.verify;

import static dev.varve.internal.base.sql.Sql.fill;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.varve.Finding.Check;
import dev.varve.Finding.Difference;
import dev.varve.Finding.Example;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.command.verify.Findings.Fault;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the rows that one relation lacks, has in excess, or holds with other values. */
final class Comparison {
  /**
   * One of the two relations.
   *
   * @param hasMisfits whether each column has an {@link ExportedTable#misfit} beside it
   */
  record Side(String name, String relation, boolean hasMisfits) {
    Side(String name, String relation) {
      this(name, relation, false);
    }
  }

  private final Session session;
  private final Findings findings;
  private final Map<String, Field> columns;
  private final List<String> identity;
  private final boolean unique;

  /**
   * @param columns by alias
   * @param identity the aliases by which rows are paired
   * @param unique false if rows may rightly share an identity; they are then paired one to one
   */
  Comparison(
      Session session,
      Findings findings,
      Map<String, Field> columns,
      List<String> identity,
      boolean unique) {
    this.session = session;
    this.findings = findings;
    this.columns = columns;
    this.identity = identity;
    this.unique = unique;
  }

  void run(Check check, String noun, Side expected, Side found) {
    String pairs =
        fill(
            """
            (SELECT *, nth AS wanted FROM (${expected})) expected FULL JOIN (SELECT *, nth AS present FROM (${found})) found
            ON expected.nth = found.nth AND ${sameIdentity}\
            """,
            "expected",
            numbered(expected),
            "found",
            numbered(found),
            "sameIdentity",
            Sql.all(
                identity,
                alias -> "expected.%1$s IS NOT DISTINCT FROM found.%1$s".formatted(alias)));
    String missing = pairs + " WHERE present IS NULL";
    String extra = pairs + " WHERE wanted IS NULL";
    String anyDiffers = Sql.any(columns.keySet(), alias -> differs(alias, found));
    String differing = pairs + " WHERE wanted = present AND " + anyDiffers;
    // Sound tables are the rule, and take this one pass.
    if (session.count(pairs + " WHERE wanted IS DISTINCT FROM present OR " + anyDiffers) == 0) {
      return;
    }
    String has = found.name() + " has";
    findings.addRows(
        session,
        new Fault(check, found.name() + " lacks", noun, "found in " + expected.name()),
        "SELECT %s AS subject FROM %s".formatted(subject("expected", expected), missing));
    findings.addRows(
        session,
        new Fault(check, has, noun, "not found in " + expected.name()),
        "SELECT %s AS subject FROM %s".formatted(subject("found", found), extra));
    findings.add(
        new Fault(check, has, noun, "with other values than in " + expected.name()),
        session.count(differing),
        countByColumn(differing, found),
        () -> examples(differing, expected, found));
  }

  private String numbered(Side side) {
    return "SELECT *, %s AS nth FROM %s"
        .formatted(
            unique ? "1" : "row_number() OVER (PARTITION BY " + String.join(", ", identity) + ")",
            side.relation());
  }

  private Map<String, Long> countByColumn(String differing, Side found) {
    Map<String, Long> counts = new LinkedHashMap<>();
    session.forEach(
        "SELECT %s FROM %s"
            .formatted(
                Sql.list(
                    columns.keySet(),
                    alias -> "count(nullif(" + differs(alias, found) + ", false))"),
                differing),
        row -> {
          int position = 0;
          for (Field field : columns.values()) {
            long rows = row.getLong(++position);
            if (rows > 0) {
              counts.put(field.name(), rows);
            }
          }
        });
    return counts;
  }

  private List<Example> examples(String differing, Side expected, Side found) {
    String differences =
        Sql.list(
            columns.keySet(),
            alias ->
                "CASE WHEN %s THEN {'column': %s, 'expected': %s, 'found': %s} END"
                    .formatted(
                        differs(alias, found),
                        literal(field(alias).name()),
                        text("expected", expected, alias),
                        text("found", found, alias)));
    return session.list(
        "SELECT %s, to_json(list_filter([%s], lambda one: one IS NOT NULL)) FROM %s ORDER BY %s LIMIT %d"
            .formatted(
                subject("expected", expected),
                differences,
                differing,
                Sql.list(identity, alias -> "expected." + alias),
                Findings.EXAMPLES),
        row ->
            new Example(
                row.getString(1), List.of(Json.read(row.getString(2), Difference[].class))));
  }

  private static String differs(String alias, Side found) {
    return "(expected.%1$s IS DISTINCT FROM found.%1$s%2$s)"
        .formatted(
            alias,
            found.hasMisfits() ? " OR found." + ExportedTable.misfit(alias) + " IS NOT NULL" : "");
  }

  private String subject(String table, Side side) {
    return "concat_ws(' ', %s)"
        .formatted(
            Sql.list(
                identity,
                alias ->
                    "%s || coalesce(%s, 'NULL')"
                        .formatted(literal(field(alias).name() + "="), text(table, side, alias))));
  }

  private String text(String table, Side side, String alias) {
    String typed = Conversion.toText(table + "." + alias, field(alias).type());
    return side.hasMisfits()
        ? "coalesce(%s.%s, %s)".formatted(table, ExportedTable.misfit(alias), typed)
        : typed;
  }

  private Field field(String alias) {
    return requireNonNull(columns.get(alias));
  }
}

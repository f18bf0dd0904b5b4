package dev.varve.internal.command.verify;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Finding.Check;
import dev.varve.Finding.Difference;
import dev.varve.Finding.Example;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlPart;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.command.verify.Findings.Fault;
import dev.varve.internal.pipeline.fold.LargeValues;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the rows that one relation lacks, has in excess, or holds with other values. */
final class Comparison {
  /**
   * One of the two relations.
   *
   * @param hasMisfits whether each column has an {@link ExportedTable#misfit} beside it
   */
  record Side(String name, SqlPart relation, boolean hasMisfits) {
    Side(String name, SqlPart relation) {
      this(name, relation, false);
    }
  }

  /**
   * Says that both sides have references in place of some values.
   *
   * @param tables rows with the values that the fold itself may lack
   */
  record References(LargeValues large, List<Relation> tables) {}

  private static final Sql EXPECTED = Sql.of("expected");
  private static final Sql FOUND = Sql.of("found");

  private final Session session;
  private final Findings findings;
  private final Map<Sql, Field> columns;
  private final List<Sql> identity;
  private final boolean unique;
  private @Nullable References references;

  /**
   * @param columns by alias
   * @param identity the aliases by which rows are paired
   * @param unique false if rows may rightly share an identity; they are then paired one to one
   */
  Comparison(
      Session session,
      Findings findings,
      Map<Sql, Field> columns,
      List<Sql> identity,
      boolean unique) {
    this.session = session;
    this.findings = findings;
    this.columns = columns;
    this.identity = identity;
    this.unique = unique;
  }

  @CanIgnoreReturnValue
  Comparison with(References references) {
    this.references = references;
    return this;
  }

  void run(Check check, String noun, Side expected, Side found) {
    Sql pairs =
        SqlTemplate.of(
                """
                (SELECT *, nth AS wanted FROM (${expected})) expected
                FULL JOIN (SELECT *, nth AS present FROM (${found})) found
                  ON expected.nth = found.nth AND ${sameIdentity}\
                """)
            .with("expected", numbered(expected))
            .with("found", numbered(found))
            .with(
                "sameIdentity",
                Sql.all(
                    identity,
                    alias -> Sql.of("expected.%1$s IS NOT DISTINCT FROM found.%1$s", alias)))
            .sql();
    Sql missing = Sql.of("%s WHERE present IS NULL", pairs);
    Sql extra = Sql.of("%s WHERE wanted IS NULL", pairs);
    Sql anyDiffers = Sql.any(columns.keySet(), alias -> differs(alias, found));
    Sql differing = Sql.of("%s WHERE wanted = present AND %s", pairs, anyDiffers);
    // Sound tables are the rule, and take this one pass.
    if (session.count(Sql.of("%s WHERE wanted IS DISTINCT FROM present OR %s", pairs, anyDiffers))
        == 0) {
      return;
    }
    String has = found.name() + " has";
    findings.addRows(
        session,
        new Fault(check, found.name() + " lacks", noun, "found in " + expected.name()),
        Sql.of("SELECT %s AS subject FROM %s", subject(EXPECTED, expected), missing));
    findings.addRows(
        session,
        new Fault(check, has, noun, "not found in " + expected.name()),
        Sql.of("SELECT %s AS subject FROM %s", subject(FOUND, found), extra));
    findings.add(
        new Fault(check, has, noun, "with other values than in " + expected.name()),
        session.count(differing),
        countByColumn(differing, found),
        () -> withValues(examples(differing, expected, found)));
  }

  private Sql numbered(Side side) {
    return Sql.of(
        "SELECT *, %s AS nth FROM %s",
        unique ? number(1) : Sql.of("row_number() OVER (PARTITION BY %s)", Sql.list(identity)),
        side.relation());
  }

  private Map<String, Long> countByColumn(Sql differing, Side found) {
    Map<String, Long> counts = new LinkedHashMap<>();
    session.forEach(
        Sql.of(
            "SELECT %s FROM %s",
            Sql.list(
                columns.keySet(),
                alias -> Sql.of("count(nullif(%s, false))", differs(alias, found))),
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

  private List<Example> examples(Sql differing, Side expected, Side found) {
    Sql differences =
        Sql.list(
            columns.keySet(),
            alias ->
                Sql.of(
                    "CASE WHEN %s THEN {'column': %s, 'expected': %s, 'found': %s} END",
                    differs(alias, found),
                    literal(field(alias).name()),
                    text(EXPECTED, expected, alias),
                    text(FOUND, found, alias)));
    return session.list(
        SqlTemplate.of(
                """
                SELECT ${subject}, to_json(list_filter([${differences}], lambda one: one IS NOT NULL))
                FROM ${differing} ORDER BY ${identity} LIMIT ${limit}\
                """)
            .with("subject", subject(EXPECTED, expected))
            .with("differences", differences)
            .with("differing", differing)
            .with("identity", Sql.list(identity, alias -> Sql.of("expected.%s", alias)))
            .with("limit", Findings.EXAMPLES),
        row ->
            new Example(
                row.getString(1), List.of(Json.read(row.getString(2), Difference[].class))));
  }

  /** Shows each reference in some examples as the value that it stands for. */
  private List<Example> withValues(List<Example> examples) {
    if (references == null) {
      return examples;
    }
    Map<String, Map<String, String>> texts = new HashMap<>();
    for (Sql alias : columns.keySet().stream().filter(references.large()::has).toList()) {
      String name = field(alias).name();
      Set<String> shown =
          examples.stream()
              .flatMap(example -> example.differences().stream())
              .filter(difference -> difference.column().equals(name))
              .flatMap(difference -> Stream.of(difference.expected(), difference.found()))
              .filter(Objects::nonNull)
              .collect(toSet());
      texts.put(name, references.large().texts(alias, shown, references.tables()));
    }
    UnaryOperator<Difference> resolved =
        one -> {
          Map<String, String> values = texts.get(one.column());
          return values == null
              ? one
              : new Difference(one.column(), values.get(one.expected()), values.get(one.found()));
        };
    return examples.stream()
        .map(one -> new Example(one.subject(), one.differences().stream().map(resolved).toList()))
        .toList();
  }

  private static Sql differs(Sql alias, Side found) {
    return Sql.of(
        "(expected.%1$s IS DISTINCT FROM found.%1$s%2$s)",
        alias,
        found.hasMisfits()
            ? Sql.of(" OR found.%s IS NOT NULL", ExportedTable.misfit(alias))
            : Sql.EMPTY);
  }

  private Sql subject(Sql table, Side side) {
    return Sql.of(
        "concat_ws(' ', %s)",
        Sql.list(
            identity,
            alias ->
                Sql.of(
                    "%s || coalesce(%s, 'NULL')",
                    literal(field(alias).name() + "="), text(table, side, alias))));
  }

  private Sql text(Sql table, Side side, Sql alias) {
    Sql value = Sql.of("%s.%s", table, alias);
    Sql typed =
        references == null
            ? Conversion.toText(value, field(alias).type())
            : references.large().toText(alias, value, field(alias).type());
    return side.hasMisfits()
        ? Sql.of("coalesce(%s.%s, %s)", table, ExportedTable.misfit(alias), typed)
        : typed;
  }

  private Field field(Sql alias) {
    return requireNonNull(columns.get(alias));
  }
}

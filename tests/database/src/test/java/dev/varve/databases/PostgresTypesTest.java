package dev.varve.databases;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each value must come out the same from a copy and from the log. */
class PostgresTypesTest extends PostgresTest {
  /**
   * @param value an SQL literal's text
   */
  private record Case(String type, String value, String lakeType, String inLake) {
    static Case text(String type, String value) {
      return new Case(type, value, "string", value);
    }
  }

  private static final List<Case> CASES =
      List.of(
          new Case("bool", "t", "boolean", "true"),
          new Case("smallint", "-32768", "int", "-32768"),
          new Case("bigint", "9223372036854775807", "long", "9223372036854775807"),
          new Case("real", "1.1", "float", "1.1"),
          new Case("float8", "0.30000000000000004", "double", "0.30000000000000004"),
          new Case("float8", "-Infinity", "double", "-Infinity"),
          new Case(
              "numeric(38,10)",
              "1234567890123456789012345678.0123456789",
              "decimal(38, 10)",
              "1234567890123456789012345678.0123456789"),
          new Case("numeric", "-0.120", "decimal(22, 3)", "-0.120"),
          new Case("price", "9.5", "decimal(8, 2)", "9.50"),
          new Case("money", "-1234.5", "decimal(19, 2)", "-1234.50"),
          Case.text("numeric", "1" + "0".repeat(45) + ".5"),
          Case.text("numeric(5,2)", "NaN"),
          Case.text("numeric", "-Infinity"),
          Case.text("text", "a \"b\",\r\n\\. ü😀"),
          Case.text("text", ""),
          new Case("char(4)", "ab", "string", "ab  "),
          new Case("bytea", "\\x00ff", "binary", "00ff"),
          new Case("date", "2024-02-29", "date", "2024-02-29"),
          new Case("date", "0044-03-15 BC", "date", "-0043-03-15"),
          new Case("date", "infinity", "date", "9999-12-31"),
          new Case(
              "timestamp", "1969-12-31 23:59:59.999999", "timestamp", "1969-12-31T23:59:59.999999"),
          new Case("timestamp(0)", "-infinity", "timestamp", "0001-01-01T00:00"),
          new Case(
              "timestamptz", "2024-01-01 12:00:00.5+02", "timestamptz", "2024-01-01T10:00:00.500Z"),
          new Case("timestamptz", "0044-03-15 10:00:00+00 BC", "timestamptz", "-0043-03-15T10:00Z"),
          Case.text("time", "24:00:00"),
          new Case("timetz", "10:00:00.25+02", "string", "08:00:00.25+00"),
          Case.text("interval", "-1 years -2 mons +3 days -04:05:06.000007"),
          Case.text("interval", "1 day 100:00:00"),
          Case.text("interval", "-00:00:00.5"),
          Case.text("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
          Case.text("json", "{\"b\":  1.10, \"a\": null}"),
          Case.text("jsonb", "{\"a\": [1, 2.50]}"),
          Case.text("mood", "so so"),
          Case.text("inet", "10.0.0.1"),
          Case.text("bit(3)", "010"),
          Case.text("point", "(1,-2.5e-07)"),
          Case.text("polygon", "((0,0),(1.5,1e+20),(2,0))"),
          Case.text("pair", "(1,\"a b\")"),
          Case.text("tstzrange", "[\"2024-01-01 00:00:00+00\",)"),
          new Case("int[]", "{1,NULL,3}", "list<int>", "[1, NULL, 3]"),
          new Case("bool[]", "{}", "list<boolean>", "[]"),
          new Case(
              "text[]",
              "{\"a,b\",\"\",\"NULL\",\"q\\\"\\\\\",\"{\"}",
              "list<string>",
              "[a,b, , NULL, q\"\\, {]"),
          new Case("mood[]", "{good,\"so so\"}", "list<string>", "[good, so so]"),
          new Case("float8[]", "{1.5,NaN}", "list<double>", "[1.5, NaN]"),
          new Case("numeric(4,1)[]", "{1.5,2}", "list<decimal(4, 1)>", "[1.5, 2.0]"),
          new Case("numeric[]", "{1.25,300}", "list<decimal(21, 2)>", "[1.25, 300.00]"),
          new Case("bytea[]", "{\"\\\\x01\"}", "list<binary>", "[01]"),
          new Case(
              "timestamptz[]",
              "{\"2024-01-01 01:00+01\",infinity}",
              "list<timestamptz>",
              "[2024-01-01T00:00Z, 9999-12-31T23:59:59.999999Z]"),
          Case.text("int[]", "{{1,2},{3,4}}"),
          Case.text("int[]", "[0:1]={5,6}"));

  @Test
  void copyAndLogGiveTheSameValuesAndTypes() {
    List<Integer> all = IntStream.range(0, CASES.size()).boxed().toList();
    String columns =
        all.stream()
            .map(
                i ->
                    "v%d %s DEFAULT %s"
                        .formatted(i, CASES.get(i).type(), literal(CASES.get(i).value())))
            .collect(joining(", "));
    database.execute(
        "CREATE TYPE mood AS ENUM ('good', 'so so')",
        "CREATE TYPE pair AS (n int, word text)",
        "CREATE DOMAIN price AS numeric(8,2)",
        "CREATE TABLE copied (id int PRIMARY KEY, " + columns + ")",
        "CREATE TABLE logged (LIKE copied INCLUDING ALL)");
    String rows =
        "INSERT INTO %1$s (id) VALUES (1); INSERT INTO %1$s VALUES (2"
            + ", NULL".repeat(all.size())
            + ")";
    database.execute(rows.formatted("copied"));
    job.run();
    database.execute(rows.formatted("logged"));
    job.run();

    String[] names = all.stream().map(i -> "v" + i).toArray(String[]::new);
    String values = CASES.stream().map(Case::inLake).collect(joining(" | "));
    String nulls = CASES.stream().map(any -> "NULL").collect(joining(" | "));
    for (String table : List.of("public.copied", "public.logged")) {
      assertThat(job.types(table))
          .as(table)
          .containsAllEntriesOf(
              all.stream().collect(toMap(i -> "v" + i, i -> CASES.get(i).lakeType())));
      assertThat(job.lines(table, names)).as(table).containsExactlyInAnyOrder(values, nulls);
    }
    job.verifyExactly();
  }

  @Test
  void valueThatItsTypeCannotHoldTurnsTheColumnIntoText() {
    database.execute(
        "CREATE TABLE items (id int PRIMARY KEY, price numeric(5,2), sizes int[], body text)",
        "INSERT INTO items VALUES (1, 1.5, '{1,2}', repeat(md5('a'), 300000))");
    job.run();
    database.execute("INSERT INTO items VALUES (2, 'NaN', '{{1},{2}}'), (3, 2, '{3}')");
    job.run();

    assertThat(job.lines("public.items", "price", "sizes"))
        .containsExactly("1.50 | [1,2]", "2.00 | [3]", "NaN | {{1},{2}}");
    job.verifyExactly();
  }
}

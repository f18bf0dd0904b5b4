package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.EightBytes;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextFormScanner;
import dev.varve.internal.pipeline.source.text.TextForms;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the spool parses in Java is what the rules in SQL make of the same text. */
class CsvSpoolTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private static final TimeText TIMES = new TimeText(ZoneOffset.UTC, null);

  @ParameterizedTest
  @CsvSource({
    "0, INT",
    "-2147483648, INT",
    "2147483648, LONG",
    "9223372036854775807, LONG",
    "-9223372036854775808, LONG",
    "9223372036854775808, DECIMAL",
    "-9223372036854775809, DECIMAL",
    "18446744073709551617, DECIMAL",
    "-0.05, DECIMAL",
    "-0, OTHER",
    "-0.00, OTHER",
    "007, OTHER",
    "+7, OTHER",
    "7., OTHER",
    ".5, OTHER",
    "1.2.3, OTHER",
    "1e5, OTHER",
    "-, OTHER",
    "'', OTHER",
    "true, BOOLEAN",
    "TRUE, WORD",
    "2024-02-29, DATE",
    "2023-02-29, OTHER",
    "0000-01-01, OTHER",
    "2024-03-01T10:00:00.5, TIMESTAMP",
    "2024-03-01 24:00:00, OTHER",
    "2024-03-01 10:00, OTHER",
    "2024-03-01 10:00:00., OTHER",
    "2024-03-01 10:00:00.1234567, OTHER",
    "2024-03-01 10:00:00+05:30, INSTANT",
    "2024-03-01 10:00:00+99, OTHER",
    "2024-03/01, OTHER",
    "2024-03-01 10.00:00, OTHER",
    "2024-0a-01, OTHER",
    "123456789x, OTHER",
    "May 5 2024, OTHER",
    "Mayfair, WORD"
  })
  void onlyWhatMachinesWriteIsPlain(String text, Form form) {
    assertThat(new TextFormScanner().see(padded(text), 0, text.length())).isEqualTo(form);
  }

  static Stream<Arguments> plainValues() {
    return Stream.of(
        values(Scalar.INT, random -> "" + (random.nextInt() >> random.nextInt(32))),
        values(Scalar.LONG, random -> "" + (random.nextLong() >> random.nextInt(64))),
        values(new Type.Decimal(9, 2), random -> number(random, 7, 2)),
        values(new Type.Decimal(38, 10), random -> number(random, 28, 10)),
        values(new Type.Decimal(25, 0), random -> number(random, 25, 0)),
        values(Scalar.DOUBLE, random -> number(random, 10, 10)),
        values(Scalar.FLOAT, random -> number(random, 4, 5)),
        values(Scalar.BOOLEAN, random -> "" + random.nextBoolean()),
        values(Scalar.DATE, CsvSpoolTest::date),
        values(Scalar.TIMESTAMP, random -> random.nextInt(9) == 0 ? date(random) : time(random)),
        values(
            Scalar.TIMESTAMPTZ,
            random ->
                time(random)
                    + List.of("Z", "+00", "-08", "+05:45", "+14:00").get(random.nextInt(5))));
  }

  @ParameterizedTest
  @MethodSource("plainValues")
  void textValueAndSpellingAreThoseOfSql(Type type, Function<Random, String> generator)
      throws IOException {
    Random random = new Random(1);
    List<String> texts = Stream.generate(() -> generator.apply(random)).limit(30_000).toList();
    // Undeclared, the first value suggests the type to parse, and often wrongly.
    for (Map<String, ?> declared :
        List.of(Map.of("columns", Map.of("v", type.spelling())), Map.<String, String>of())) {
      Session session = DUCKDB.session();
      Slice slice = spool(texts, settings(declared));
      Relation rows = slice.rows().relation(session);
      ScannedField field = slice.scanned(0);
      Sql text = Slice.alias(0);
      Sql value = TextValues.parse(text, type, TIMES);
      Sql spelt = Sql.of("CAST(%s AS VARCHAR)", value);
      Sql other = Sql.of("nullif(%s, %s)", text, spelt);

      assertThat(field.forms().castTo(type)).isTrue();
      assertThat(textsOf(slice)).isEqualTo(texts);
      assertThat(
              session.list(
                  Sql.of(
                      "SELECT %s FROM %s WHERE (%s) IS DISTINCT FROM (%s) OR (%s) IS DISTINCT"
                          + " FROM %s",
                      text,
                      rows,
                      field.as(type),
                      value,
                      field.isSpeltAs(type)
                          ? Sql.NULL
                          : field.otherSpelling(type, spelt).orElse(other),
                      other),
                  row -> row.getString(1)))
          .isEmpty();
    }
  }

  /** Each odd value comes after many rows that are alike, so that it is among usual values. */
  @ParameterizedTest
  @CsvSource({
    "7, 7",
    "7, ''",
    "7, 12345678",
    "7, -0",
    "1.50, 100.50",
    "1.50, 1.505",
    "1.50, 1.5",
    "1.50, 7",
    "true, TRUE",
    "2024-03-01, 2024-02-30",
    "2024-03-01 10:00:00.5, 2024-03-01 10:00:00.50",
    "2024-03-01 10:00:00.50, 2024-03-01T10:00:00",
    "word, word",
    "word, ''",
    "word, wordword"
  })
  void oddValueAmongEqualOnesKeepsItsTextAndIsCounted(String usual, String odd) throws IOException {
    List<String> texts = new ArrayList<>(Collections.nCopies(1000, usual));
    texts.set(700, odd);
    Slice slice = spool(texts, settings(Map.of()));

    TextFormScanner scanner = new TextFormScanner();
    texts.stream()
        .filter(text -> !text.isEmpty())
        .forEach(text -> scanner.see(padded(text), 0, text.length()));
    assertThat(textsOf(slice)).isEqualTo(texts);
    assertThat(slice.scanned(0).hasNulls()).isEqualTo(odd.isEmpty());
    assertThat(slice.scanned(0).forms())
        .satisfies(forms -> assertThat(forms.forms()).containsAll(scanner.result().forms()))
        .extracting(TextForms::wholeDigits, TextForms::scale)
        .containsExactly(scanner.wholeDigits(), scanner.scale());
  }

  @Test
  void numberCanBeTheMarkerOrTheWordForNull() throws IOException {
    List<String> texts = new ArrayList<>(Collections.nCopies(1000, "7"));
    texts.set(700, "-1");

    assertThat(spool(texts, settings(Map.of("unavailable_value", "-1"))).scanned(0).marked())
        .isTrue();
    assertThat(textsOf(spool(texts, settings(Map.of("null_value", "-1"))))).containsOnly("7", "");
  }

  @Test
  void rowsThatAreTooLongForABlockKeepTheirPlaces() throws IOException {
    List<String> texts =
        new Random(1).ints(300, 1, 18).mapToObj(bits -> "x".repeat(1 << bits)).toList();

    assertThat(textsOf(spool(texts, settings(Map.of())))).isEqualTo(texts);
  }

  private static TableSettings settings(Map<String, ?> values) {
    return TableSettings.of(new SettingsNode("", Json.tree(values)));
  }

  /** With an empty text for NULL. */
  private static List<String> textsOf(Slice slice) {
    Session session = DUCKDB.session();
    return session.list(
        Sql.of(
            "SELECT coalesce(%s, '') FROM %s ORDER BY row_no",
            Slice.alias(0), slice.rows().relation(session)),
        row -> row.getString(1));
  }

  private static Slice spool(List<String> texts, TableSettings settings) throws IOException {
    TextFormScanner first = new TextFormScanner();
    first.see(padded(texts.get(0)), 0, texts.get(0).length());
    CsvSpool spool =
        new CsvSpool(
            new CsvLayout(List.of("v"), false, ',', false, null),
            List.of(first.result()),
            DUCKDB.session().scratch(),
            settings);
    CsvSpool.Writer out = spool.writer();
    CsvRow row = new CsvRow();
    for (int i = 0; i < texts.size(); i++) {
      row.begin(i);
      row.holdIn(padded(texts.get(i)));
      row.add(0, texts.get(i).length(), false);
      out.add(1, i, row);
    }
    return spool.slice(true, DUCKDB.session().rowSizes());
  }

  private static byte[] padded(String text) {
    return EightBytes.padded(text.getBytes(UTF_8));
  }

  private static Arguments values(Type type, Function<Random, String> generator) {
    return Arguments.of(type, generator);
  }

  private static String number(Random random, int wholeDigits, int scale) {
    String whole =
        random.nextInt(5) == 0
            ? "0"
            : (1 + random.nextInt(9)) + digits(random, random.nextInt(wholeDigits));
    String fraction = digits(random, random.nextInt(scale + 1));
    String number = fraction.isEmpty() ? whole : whole + "." + fraction;
    return random.nextBoolean() || number.matches("[0.]*") ? number : "-" + number;
  }

  /** Rich in zeros, which decide spellings. */
  private static String digits(Random random, int count) {
    StringBuilder digits = new StringBuilder();
    random.ints(count, -3, 10).forEach(digit -> digits.append(Math.max(0, digit)));
    return digits.toString();
  }

  private static String date(Random random) {
    return LocalDate.of(1, 1, 1).plusDays(random.nextInt(3_652_059)).toString();
  }

  private static String time(Random random) {
    String fraction = digits(random, random.nextInt(7));
    return String.format(
        Locale.ROOT,
        "%s%s%02d:%02d:%02d%s",
        date(random),
        random.nextInt(5) == 0 ? "T" : " ",
        random.nextInt(24),
        random.nextInt(60),
        random.nextInt(60),
        fraction.isEmpty() ? "" : "." + fraction);
  }
}

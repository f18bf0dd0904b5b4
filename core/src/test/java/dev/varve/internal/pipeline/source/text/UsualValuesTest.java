package dev.varve.internal.pipeline.source.text;

import static dev.varve.internal.pipeline.source.text.UsualValues.UNUSUAL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class UsualValuesTest {
  private static final String CHARACTERS = "0001239-.: T/+e\0é";
  private static final int WHOLE_DIGITS = 5;

  private interface Parser {
    long parse(byte[] text, int start, int end);
  }

  static Stream<Arguments> parsers() {
    Parser anyScale =
        (text, start, end) ->
            UsualValues.decimal(
                text, start, end, WHOLE_DIGITS, UsualValues.scaleOf(text, start, end));
    return Stream.of(
        parser(Form.INT, (t, s, e) -> UsualValues.integer(t, s, e, WHOLE_DIGITS), "0", "-10203"),
        parser(
            Form.DECIMAL,
            (t, s, e) -> UsualValues.decimal(t, s, e, WHOLE_DIGITS, 2),
            "0.00",
            "-0.10",
            "10203.90"),
        parser(Form.DECIMAL, anyScale, "0.0", "-10.20301"),
        parser(Form.BOOLEAN, UsualValues::truth, "true", "false"),
        parser(Form.DATE, UsualValues::date, "2000-02-29", "0001-12-31"),
        parser(
            Form.TIMESTAMP,
            UsualValues::timestamp,
            "1900-02-28 23:59:59",
            "2024-03-01 00:00:00.1",
            "2024-03-01 10:00:00.102030"));
  }

  @ParameterizedTest
  @MethodSource("parsers")
  void damagedValueIsUnusualOrIsWhatTheScannerMakesOfIt(
      Form form, Parser parser, List<String> examples) {
    Random random = new Random(1);
    List<String> wrong = new ArrayList<>();
    for (int i = 0; i < 50_000; i++) {
      StringBuilder text = new StringBuilder(examples.get(i % examples.size()));
      int damages = random.nextInt(4);
      for (int n = 0; n < damages; n++) {
        int at = random.nextInt(text.length() + 1);
        text.replace(at, at + random.nextInt(2), noise(random, random.nextInt(2)));
      }
      byte[] bytes = ("-" + text + noise(random, EightBytes.PADDING)).getBytes(UTF_8);
      int end = 1 + text.toString().getBytes(UTF_8).length;

      long value = parser.parse(bytes, 1, end);
      TextFormScanner scanner = new TextFormScanner();
      boolean agrees =
          scanner.see(bytes, 1, end) == form
              && scanner.value() == value
              && scanner.wholeDigits() <= WHOLE_DIGITS
              && !scanner.hasLetterT();
      if (value == UNUSUAL ? damages == 0 : !agrees) {
        wrong.add(text.toString());
      }
    }
    assertThat(wrong).isEmpty();
  }

  @Test
  void februaryHasTheDaysOfItsYear() {
    for (int year = 1; year <= 9999; year++) {
      LocalDate last = LocalDate.of(year, 3, 1).minusDays(1);
      String month = last.toString().substring(0, "2024-02-".length());

      assertThat(date(last.toString())).isEqualTo(last.toEpochDay());
      assertThat(date(month + (last.getDayOfMonth() + 1))).isEqualTo(UNUSUAL);
    }
  }

  private static long date(String text) {
    return UsualValues.date(EightBytes.padded(text.getBytes(UTF_8)), 0, text.length());
  }

  private static Arguments parser(Form form, Parser parser, String... examples) {
    return Arguments.of(form, parser, List.of(examples));
  }

  private static String noise(Random random, int length) {
    StringBuilder noise = new StringBuilder();
    random.ints(length, 0, CHARACTERS.length()).forEach(i -> noise.append(CHARACTERS.charAt(i)));
    return noise.toString();
  }
}

package dev.varve.internal.pipeline.source.events.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlainJsonTest {
  private static final List<String> NAMES = List.of("a", "ab", "A", "", "schema", "é", "x y");
  private static final List<String> SCALARS =
      List.of(
          """
          null true false 0 -0 7 -12 2147483647 2147483648 -2147483648 -2147483649 999999999999999999
          9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809 0.0 -0.0 1.50
          0.000000000000000000001 12345678901234567.5 1e5 1.25E-7 -1.0E+10 "" "a" "é中😀" "\\"\\\\\\/\\b\\f\\n\\r\\t"
          "\\u00e9\\ud83d\\ude00" "\\ud800" "{[,:]}" "\\\\u0041"
          """
              .split("\\s+"));
  private static final byte[] DAMAGE = "\"\\{}[],: \t0-.eu\0\u00e9".getBytes(UTF_8);

  private final Random random = new Random(1);

  @Test
  void wellFormedObjectsGiveJacksonsTrees() throws IOException {
    List<byte[]> lines = Stream.generate(() -> object(0).getBytes(UTF_8)).limit(3000).toList();

    assertThat(parsedAsJacksonDoes(lines)).isEqualTo(lines.size());
  }

  @Test
  void damagedObjectsAreDeclinedUnlessJacksonReadsThemAlike() throws IOException {
    List<byte[]> lines = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      byte[] whole = object(0).getBytes(UTF_8);
      byte[] damaged = whole.clone();
      damaged[random.nextInt(damaged.length)] = DAMAGE[random.nextInt(DAMAGE.length)];
      lines.add(whole);
      lines.add(i % 5 == 0 ? Arrays.copyOf(whole, random.nextInt(whole.length)) : damaged);
    }

    assertThat(parsedAsJacksonDoes(lines)).isBetween(10_500, 15_000);
  }

  @Test
  void whatJacksonTreatsSpeciallyIsDeclined() throws IOException {
    assertThat(
            parsedAsJacksonDoes(
                Stream.of(
                        "{\"a\":1,\"a\":2}",
                        "{\"a\":NaN}",
                        "{\"a\":1.5E1}",
                        "{\"a\":1e99999999999}",
                        "{\"\\ud800\":1}",
                        "{\"a\":" + "1".repeat(1001) + "}",
                        "{\"a\":" + "[".repeat(200) + "]".repeat(200) + "}")
                    .map(line -> line.getBytes(UTF_8))
                    .toList()))
        .isZero();
  }

  /** Returns how many lines began with an object that was not declined. */
  private static int parsedAsJacksonDoes(List<byte[]> lines) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (byte[] line : lines) {
      all.write(line);
      all.write('\n');
    }
    byte[] bytes = all.toByteArray();
    PlainJson json = new PlainJson(bytes);
    int parsed = 0;
    int at = 0;
    for (byte[] line : lines) {
      JsonNode tree = json.objectAt(at, true);
      if (tree != null) {
        parsed++;
        String text =
            UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, at, json.end() - at)).toString();
        JsonNode expected = ExactJson.parse(text);
        // Equality tells the kinds of number apart, and the text shows their scale and the order.
        assertThat(tree.equals(expected)).as(text).isTrue();
        assertThat(tree.toString()).isEqualTo(expected.toString());
        assertThat(text).doesNotContain("\n");
      }
      at += line.length + 1;
    }
    return parsed;
  }

  private String object(int depth) {
    return NAMES.stream()
        .filter(name -> random.nextInt(3 + depth) < 2)
        .map(name -> space() + '"' + name + '"' + space() + ":" + value(depth + 1))
        .collect(joining(",", "{", space() + "}"));
  }

  private String value(int depth) {
    String value =
        switch (depth > 2 ? 2 : random.nextInt(8)) {
          case 0 -> object(depth);
          case 1 ->
              Stream.generate(() -> value(depth + 1))
                  .limit(random.nextInt(3))
                  .collect(joining(",", "[", space() + "]"));
          default -> SCALARS.get(random.nextInt(SCALARS.size()));
        };
    return space() + value + space();
  }

  private String space() {
    return random.nextInt(10) == 0 ? " " : "";
  }
}

package dev.varve.internal.pipeline.source.events.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlainRowTest {
  private static final String MARKER = "__debezium_unavailable_value";
  private static final List<String> TEXTS =
      List.of(
          "",
          "eight by",
          "é",
          "a\\\\b",
          MARKER,
          MARKER.replace("value", "valuE"),
          MARKER + "s",
          Base64.getEncoder().encodeToString(MARKER.getBytes(UTF_8)));
  private static final List<String> OTHERS =
      List.of("null", "true", "false", "-0", "-0.0", "1e3", "[1]", "{\"a\":1}");

  private final Random random = new Random(1);
  private final RowReader reader =
      new RowReader(TableSettings.of(new SettingsNode("", Json.object())));

  @Test
  void itHasTheValuesTypesAndSizeOfARowThatJacksonParsed() {
    for (int i = 0; i < 3000; i++) {
      String json =
          IntStream.range(0, random.nextInt(6))
              .mapToObj(member -> "\"m" + member + "\":" + value())
              .collect(joining(",", "{", "}"));
      JsonNode plain = new PlainJson((json + "\n").getBytes(UTF_8)).objectAt(0, true);

      PlainRow row = (PlainRow) reader.read(new MessagePart(requireNonNull(plain), null));

      Map<String, Object> expected = reader.read(new MessagePart(ExactJson.parse(json), null));
      assertThat(row).as(json).containsExactlyEntriesOf(expected);
      assertThat(row.heapBytes()).as(json).isEqualTo(Values.heapBytes(expected));
      assertThat(row.containsValue(Values.UNAVAILABLE))
          .as(json)
          .isEqualTo(expected.containsValue(Values.UNAVAILABLE));
      for (int member = 0; member < row.size(); member++) {
        if (row.plainTypeAt(member) != null) {
          assertThat(row.plainTypeAt(member))
              .as(json)
              .isEqualTo(Values.typeOf(expected.get("m" + member)));
        }
      }
    }
  }

  private String value() {
    String whole =
        (random.nextBoolean() ? "-" : "")
            + (random.nextInt(5) == 0 ? "0" : (1 + random.nextInt(9)) + digits(random.nextInt(20)));
    return switch (random.nextInt(4)) {
      case 0 -> whole;
      case 1 -> whole + "." + digits(1 + random.nextInt(18));
      case 2 -> '"' + TEXTS.get(random.nextInt(TEXTS.size())) + '"';
      default -> OTHERS.get(random.nextInt(OTHERS.size()));
    };
  }

  private String digits(int count) {
    return random.ints(count, 0, 10).mapToObj(String::valueOf).collect(joining());
  }
}

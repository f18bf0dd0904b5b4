package dev.varve.internal.pipeline.source.events.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Reads and writes JSON within the {@link MessageLimits}, and without losing a digit. */
public final class ExactJson {
  /** Numbers keep all their digits, and none passes through a double. */
  public static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MessageLimits.LEVELS)
                          .maxStringLength(MessageLimits.MOST_BYTES)
                          .build())
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .build())
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ExactJson() {}

  public static JsonNode parse(byte[] json) {
    MessageLimits.requireJson(json.length, i -> json[i]);
    try {
      return MAPPER.readTree(json);
    } catch (IOException e) {
      throw notJson(e);
    }
  }

  public static JsonNode parse(String json) {
    MessageLimits.requireJson(json.length(), json::charAt);
    try {
      return MAPPER.readTree(json);
    } catch (IOException e) {
      throw notJson(e);
    }
  }

  /** A tree as JSON on one line. */
  public static ByteBuffer bytesOf(JsonNode tree) {
    try {
      return tree instanceof PlainObject plain
          ? plain.json()
          : ByteBuffer.wrap(MAPPER.writeValueAsBytes(tree));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether {@link #bytesOf} keeps each value's kind. It writes NaN as text, and 1.5E1 as 15. */
  public static boolean readsBackAlike(JsonNode tree) {
    if (tree instanceof PlainObject) {
      return true;
    }
    if (tree.isContainerNode()) {
      return tree.valueStream().allMatch(ExactJson::readsBackAlike);
    }
    return tree.isBigDecimal()
        ? tree.decimalValue().scale() != 0
        : !tree.isFloatingPointNumber() && !tree.isBinary();
  }

  private static BadMessage notJson(IOException failure) {
    String cause =
        failure instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : failure.getMessage();
    return new BadMessage(
        "it is not valid JSON: %s", String.valueOf(cause).lines().findFirst().orElse(""));
  }
}

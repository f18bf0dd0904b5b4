package dev.varve.internal.pipeline.privacy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.config.FieldRule;
import java.io.IOException;
import java.io.StringWriter;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries out a rule within JSON text. Text in which it finds nothing stays exactly as it is. */
record JsonRedaction(FieldRule rule, @Nullable KeyedHash hash) implements TextFunction.Body {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  /** How JSON text begins, also after a byte order mark, or as a string that holds more JSON. */
  static final String START = "^[\\s\\x{FEFF}]*\"?\\s*[\\[{]";

  private static final Pattern BEGINS = Pattern.compile(START);

  private static final Pattern NAME = Pattern.compile("[\"']([^\"']{1,200})[\"']\\s*:");

  @Override
  public @Nullable String apply(String text) {
    StringWriter result = new StringWriter();
    boolean altered = false;
    try (JsonParser from = JSON.createParser(text.replaceFirst("^\\x{FEFF}", ""));
        JsonGenerator to = JSON.createGenerator(result)) {
      while (from.nextToken() != null) {
        altered |= copy(rule, from, to);
      }
    } catch (IOException broken) {
      return mayHide(text) ? null : text;
    }
    return altered ? result.toString() : text;
  }

  /** Broken JSON, such as a large value that was cut short, goes whole if it may hold a secret. */
  private boolean mayHide(String text) {
    return rule.expectsMembers()
        || NAME.matcher(text)
            .results()
            .anyMatch(name -> rule.member(name.group(1)).action() != FieldRule.Action.KEEP);
  }

  /** Copies the value at which a parser stands, and says whether that altered it. */
  private boolean copy(FieldRule own, JsonParser from, JsonGenerator to) throws IOException {
    JsonToken token = from.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      to.writeNull();
      return false;
    }
    if (own.action() == FieldRule.Action.HASH) {
      to.writeString(requireNonNull(hash).of(hashedText(from)));
      return true;
    }
    if (token == JsonToken.START_OBJECT) {
      return copyMembers(own, from, to);
    }
    if (token == JsonToken.START_ARRAY) {
      boolean altered = false;
      to.writeStartArray();
      while (from.nextToken() != JsonToken.END_ARRAY) {
        altered |= copy(own, from, to);
      }
      to.writeEndArray();
      return altered;
    }
    String text = from.getText();
    if (token == JsonToken.VALUE_STRING
        && own.mayAlterMembers()
        && BEGINS.matcher(text).lookingAt()) {
      String within = new JsonRedaction(own, hash).apply(text);
      to.writeString(within);
      return !text.equals(within);
    }
    if (own.action() == FieldRule.Action.KEEP_SOME) {
      to.writeNull();
      return true;
    }
    if (token.isNumeric()) {
      to.writeNumber(text);
    } else {
      to.copyCurrentEvent(from);
    }
    return false;
  }

  private boolean copyMembers(FieldRule own, JsonParser from, JsonGenerator to) throws IOException {
    boolean altered = false;
    to.writeStartObject();
    while (from.nextToken() != JsonToken.END_OBJECT) {
      String name = from.currentName();
      FieldRule member = own.member(name);
      from.nextToken();
      if (member.action() == FieldRule.Action.DROP) {
        from.skipChildren();
        altered = true;
      } else {
        to.writeFieldName(name);
        altered |= copy(member, from, to);
      }
    }
    to.writeEndObject();
    return altered;
  }

  /** As {@link HashedText} has it. */
  private static String hashedText(JsonParser from) throws IOException {
    if (from.currentToken().isStructStart()) {
      StringWriter json = new StringWriter();
      try (JsonGenerator to = JSON.createGenerator(json)) {
        to.copyCurrentStructure(from);
      }
      return json.toString();
    }
    String text = from.getText();
    return from.currentToken().isNumeric() && text.matches("-?\\d+\\.\\d+")
        ? from.getDecimalValue().stripTrailingZeros().toPlainString()
        : text;
  }
}

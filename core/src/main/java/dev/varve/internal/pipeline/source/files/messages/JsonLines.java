package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.events.AvroParts;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.EventDecoder;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.MessagePart;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Events as tools dump them: a value on each line, perhaps after its key and a tab. A key may also
 * have a line to itself, a value may be spread over lines, and the whole may be a JSON array.
 */
public final class JsonLines {
  private final Messages messages;
  private final StringBuilder record = new StringBuilder();
  private long line = 1;
  private long start;
  private int depth;
  private boolean inString;
  private boolean escaped;
  private int firstValueEnd = -1;

  /** An object that may be the key of the event on the next line. */
  private @Nullable Message held;

  private @Nullable AvroParts avroKeys;
  private @Nullable AvroParts avroValues;

  public JsonLines(Messages messages) {
    this.messages = messages;
  }

  /** Reads the messages in a text. */
  public static void parse(String text, Messages messages) {
    try {
      new JsonLines(messages).read(new StringReader(text));
    } catch (IOException e) {
      messages.unreadable(1, String.valueOf(e.getMessage()), text);
    }
  }

  public void read(Reader text) throws IOException {
    char[] buffer = new char[1 << 16];
    char previous = '\n';
    for (int read = text.read(buffer); read > 0; read = text.read(buffer)) {
      for (int i = 0; i < read; i++) {
        char next = buffer[i];
        // A value spread over lines is indented, so a brace at the margin begins the next one.
        if (previous == '\n' && next == '{' && depth > 0) {
          endRecord();
        }
        accept(next);
        previous = next;
      }
    }
    endRecord();
    release();
  }

  private void accept(char next) throws IOException {
    if (next == '\n') {
      line++;
      inString = false;
      if (depth <= 0 && !isOpenComment()) {
        endRecord();
        return;
      }
    }
    if (record.isEmpty()) {
      if (Character.isWhitespace(next) || "\uFEFF[],".indexOf(next) >= 0) {
        return;
      }
      start = line;
    }
    if (record.append(next).length() > MessagePart.MAX_BYTES) {
      throw new IOException(
          "the message at line %s passes the limit of %s MB"
              .formatted(start, MessagePart.MAX_BYTES >> 20));
    }
    if (inString) {
      inString = escaped || next != '"';
      escaped = !escaped && next == '\\';
    } else if (next == '"') {
      inString = true;
    } else if (next == '{') {
      depth++;
    } else if (next == '}' && --depth == 0 && firstValueEnd < 0) {
      firstValueEnd = record.length();
    } else if ((next == ',' || next == ']') && depth == 0 && firstValueEnd > 0) {
      record.setLength(record.length() - 1);
      endRecord();
    }
  }

  private boolean isOpenComment() {
    return record.length() > 1
        && record.charAt(0) == '/'
        && record.charAt(1) == '*'
        && record.lastIndexOf("*/") < 0;
  }

  private void endRecord() {
    String text = record.toString().replaceFirst("[ \\r\\n]+$", "");
    int keyEnd = text.startsWith("{") ? firstValueEnd : StringUtils.indexOfAny(text, '\t', '^');
    record.setLength(0);
    depth = 0;
    inString = false;
    escaped = false;
    firstValueEnd = -1;
    if (text.isEmpty() || text.startsWith("/*")) {
      return;
    }
    boolean keyed = keyEnd > 0 && keyEnd < text.length();
    try {
      add(
          keyed ? text.substring(0, keyEnd) : null,
          keyed ? text.substring(keyEnd).replaceFirst("^ *[\\t^|:;]?", "") : text);
    } catch (BadMessage e) {
      release();
      messages.unreadable(start, e.reason(), text);
    }
  }

  private void add(@Nullable String keyText, String valueText) {
    if (avroValues == null && valueText.startsWith("{\"type\":\"record\"")) {
      avroValues = avro(valueText);
      avroKeys = keyText == null ? null : avro(keyText);
      return;
    }
    MessagePart key = keyText == null || !keyText.startsWith("{") ? null : part(keyText, avroKeys);
    MessagePart value = valueText.isBlank() ? null : part(valueText, avroValues);
    Message message = new Message(key, value, null, MessageLocation.line(start));
    if (keyText == null
        && held != null
        && (value == null || EventDecoder.isEvent(value.payload()))) {
      message = new Message(held.value(), value, null, message.place());
      held = null;
    }
    release();
    if (message.key() == null
        && value != null
        && !EventDecoder.isEvent(value.payload())
        && !EventDecoder.isPassedOver(message)) {
      held = message;
    } else {
      messages.message(message, valueText.length());
    }
  }

  private void release() {
    if (held != null) {
      messages.message(held, 1000);
      held = null;
    }
  }

  private static @Nullable MessagePart part(String text, @Nullable AvroParts avro) {
    return avro == null ? MessagePart.unwrap(MessagePart.parse(text)) : avro.json(text);
  }

  /** Avro's JSON encoding comes with the schemas on the first line. */
  private static AvroParts avro(String schema) {
    try {
      return new AvroParts(new Schema.Parser().parse(schema));
    } catch (AvroRuntimeException e) {
      throw new BadMessage("it is not a valid Avro schema: %s", VarveException.describe(e));
    }
  }
}

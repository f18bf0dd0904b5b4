package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.AvroUnions;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.AvroParts;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Events as tools dump them: a value on each line, perhaps after its key and a tab. A key may also
 * have a line to itself, a value may be spread over lines, values may follow each other with
 * nothing between them, and the whole may be a JSON array.
 */
public final class JsonLines implements AutoCloseable {
  private static final Pattern KEY_SEPARATOR = Pattern.compile(" *[\\t^|:;]?");

  private static final String AVRO_SCHEMA = "{\"type\":\"record\"";

  private final Messages messages;
  private final StringBuilder record = new StringBuilder();
  private long line = 1;

  /** The record's line. Records that share one count on from it, since this is also their order. */
  private long start;

  private int depth;
  private boolean inString;
  private boolean escaped;
  private int firstValueEnd = -1;
  private int values;
  private char previous = '\n';
  private boolean hasCommentEnd;
  private int recordBytes;
  private boolean isLarge;

  /** An object that may be the key of the event on the next line. */
  private @Nullable Message held;

  private Consumer<Message> heldReceiver;
  private @Nullable AvroParts avroKeys;
  private @Nullable AvroParts avroValues;

  JsonLines(Messages messages) {
    this.messages = messages;
    this.heldReceiver = messages::message;
  }

  /** Reads the messages in a text. */
  public static void parse(String text, Messages messages) {
    try (JsonLines lines = new JsonLines(messages)) {
      lines.read(text);
      lines.finish();
    } catch (IOException e) {
      messages.unreadable(1, String.valueOf(e.getMessage()), text);
    }
  }

  /** Goes on with some more of the text. */
  void read(CharSequence text) throws IOException {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      // A value spread over lines is indented, so a brace at the margin begins the next one.
      if (previous == '\n' && next == '{' && depth > 0) {
        endRecord();
      }
      accept(next);
      previous = next;
    }
  }

  /** Whether a line that has been parsed by itself means the same here. */
  boolean takesPlainLine() {
    return record.isEmpty() && avroValues == null;
  }

  void add(PlainLines.Plain plain) {
    start = Math.max(start + 1, line++);
    previous = '\n';
    add(plain.key() != null, plain.key(), plain.value(), plain.receiver());
  }

  void finish() throws IOException {
    endRecord();
    release();
  }

  @Override
  public void close() {
    if (isLarge) {
      isLarge = false;
      MessageLimits.ONE_LARGE_MESSAGE.unlock();
    }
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
    // A record has at most a key and a value, and something stands between those.
    if (next == '{'
        && depth == 0
        && !inString
        && values > (previous == '}' ? 0 : 1)
        && !isComment()) {
      endRecord();
    }
    if (record.isEmpty()) {
      if (Character.isWhitespace(next) || "\uFEFF[],".indexOf(next) >= 0) {
        return;
      }
      start = Math.max(start + 1, line);
    }
    append(next);
    if (inString) {
      inString = escaped || next != '"';
      escaped = !escaped && next == '\\';
    } else if (next == '"') {
      inString = true;
    } else if (next == '{') {
      depth++;
    } else if (next == '}' && --depth == 0 && values++ == 0) {
      firstValueEnd = record.length();
    } else if ((next == ',' || next == ']') && depth == 0 && firstValueEnd > 0) {
      record.setLength(record.length() - 1);
      endRecord();
    }
  }

  private void append(char next) throws IOException {
    recordBytes += next < 0x80 ? 1 : next < 0x800 || Character.isSurrogate(next) ? 2 : 3;
    if (recordBytes > MessageLimits.BYTES) {
      throw MessageLimits.tooLong().at(start);
    }
    if (recordBytes > MessageLimits.LARGE_BYTES && !isLarge) {
      MessageLimits.ONE_LARGE_MESSAGE.lock();
      isLarge = true;
    }
    hasCommentEnd |= next == '/' && previous == '*';
    record.append(next);
  }

  private boolean isOpenComment() {
    return isComment() && !hasCommentEnd;
  }

  private boolean isComment() {
    return record.length() > 1 && record.charAt(0) == '/' && record.charAt(1) == '*';
  }

  private void endRecord() throws IOException {
    int end = record.length();
    while (end > 0 && " \r\n".indexOf(record.charAt(end - 1)) >= 0) {
      end--;
    }
    String text = record.substring(0, end);
    int keyEnd = text.startsWith("{") ? firstValueEnd : StringUtils.indexOfAny(text, '\t', '^');
    record.setLength(0);
    if (isLarge) {
      record.trimToSize();
    }
    recordBytes = 0;
    hasCommentEnd = false;
    depth = 0;
    inString = false;
    escaped = false;
    firstValueEnd = -1;
    values = 0;
    if (!text.isEmpty() && !text.startsWith("/*")) {
      addRecord(text, keyEnd);
    }
    close();
  }

  private void addRecord(String text, int keyEnd) throws IOException {
    Matcher separator = KEY_SEPARATOR.matcher(text);
    boolean keyed =
        keyEnd > 0 && keyEnd < text.length() && separator.region(keyEnd, text.length()).lookingAt();
    String first = keyed ? text.substring(0, keyEnd) : null;
    String second = keyed ? text.substring(separator.end()) : text;
    try {
      if (first != null
          && areTwoValues(first, second, !separator.group().chars().allMatch(c -> c == ' '))) {
        addRecord(first, -1);
        start++;
        addRecord(second.strip(), -1);
      } else {
        add(first, second);
      }
    } catch (MessageLimits.Exceeded e) {
      throw e.at(start);
    } catch (BadMessage e) {
      release();
      messages.unreadable(start, e.reason(), text);
    }
  }

  private void add(@Nullable String keyText, String valueText) {
    if (avroValues == null && valueText.startsWith(AVRO_SCHEMA)) {
      avroValues = avro(valueText);
      avroKeys = keyText == null ? null : avro(keyText);
      return;
    }
    MessagePart key = keyText == null || !keyText.startsWith("{") ? null : part(keyText, avroKeys);
    MessagePart value = valueText.isBlank() ? null : part(valueText, avroValues);
    add(keyText != null, key, value, messages::message);
  }

  /** Without a separator before a plain row, only the row's own values show that it is its key. */
  private boolean areTwoValues(String firstText, String secondText, boolean separated) {
    if (avroValues != null || !firstText.startsWith("{") || !secondText.strip().startsWith("{")) {
      return false;
    }
    MessagePart first = part(firstText, null);
    if (first == null || firstText.startsWith(AVRO_SCHEMA)) {
      return false;
    }
    if (EventDecoder.isEvent(first.payload())) {
      return true;
    }
    MessagePart second = separated ? null : part(secondText, null);
    return second != null
        && !EventDecoder.isEvent(second.payload())
        && !first.payload().properties().stream()
            .allMatch(member -> member.getValue().equals(second.payload().get(member.getKey())));
  }

  /**
   * {@code receiver} is for the message as its record has it, without a key from the line before.
   */
  private void add(
      boolean keyed,
      @Nullable MessagePart key,
      @Nullable MessagePart value,
      Consumer<Message> receiver) {
    MessageLocation place = MessageLocation.line(start);
    boolean mayBeKey = key == null && value != null && !EventDecoder.isEvent(value.payload());
    if (!keyed && held != null && !mayBeKey) {
      Message joined = new Message(held.value(), value, null, place);
      held = null;
      messages.message(joined);
      return;
    }
    release();
    Message message = new Message(key, value, null, place);
    if (mayBeKey && !isLarge && !EventDecoder.isPassedOver(message)) {
      held = message;
      heldReceiver = receiver;
    } else {
      receiver.accept(message);
    }
  }

  private void release() {
    if (held != null) {
      heldReceiver.accept(held);
      held = null;
    }
  }

  private static @Nullable MessagePart part(String text, @Nullable AvroParts avro) {
    return avro == null
        ? AvroUnions.unwrap(MessagePart.unwrap(ExactJson.parse(text)))
        : avro.json(text);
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

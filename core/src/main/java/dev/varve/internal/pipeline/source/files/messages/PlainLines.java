package dev.varve.internal.pipeline.source.files.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.AvroUnions;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a text into stretches, and parses ahead each line that is one plain message: an object, or
 * two with a tab between them. {@link JsonLines} gets every line, and decides whether it can take
 * that message or must read the line's characters.
 */
final class PlainLines {
  private static final MessageLocation UNKNOWN_LINE = MessageLocation.line(0);

  /** A line that is one message, unless it continues the line before. */
  record Plain(@Nullable MessagePart key, MessagePart value, Consumer<Message> receiver) {}

  /** A line with its end, or a piece of a long one. */
  private record Line(int end, @Nullable Plain plain) {}

  private final Messages messages;
  private final Stretches stretches;
  private final JsonLines lines;

  PlainLines(Messages messages, Stretches stretches) {
    this.messages = messages;
    this.stretches = stretches;
    this.lines = new JsonLines(messages);
  }

  void read(InputStream in) throws IOException {
    try (lines) {
      byte[] rest = {};
      while (true) {
        byte[] bytes = Arrays.copyOf(rest, rest.length + stretches.bytes());
        int length = fill(bytes, rest.length, in);
        if (length < bytes.length) {
          stretches.addLast(() -> parse(bytes, length));
          lines.finish();
          return;
        }
        int end = cut(bytes);
        rest = Arrays.copyOfRange(bytes, end, length);
        stretches.add(() -> parse(bytes, end));
      }
    }
  }

  /** A sample of a file may end anywhere, so the lines before a failure still count. */
  private int fill(byte[] bytes, int from, InputStream in) throws IOException {
    int length = from;
    try {
      int read;
      while (length < bytes.length && (read = in.read(bytes, length, bytes.length - length)) >= 0) {
        length += read;
      }
      return length;
    } catch (IOException e) {
      int end = afterLastLine(bytes, length);
      stretches.addLast(() -> parse(bytes, end));
      throw e;
    }
  }

  /** After the last line; or, within a long line, before the last character. */
  private static int cut(byte[] bytes) {
    int end = afterLastLine(bytes, bytes.length);
    if (end > 0) {
      return end;
    }
    end = bytes.length - 1;
    while (end > 0 && end > bytes.length - 4 && (bytes[end] & 0xC0) == 0x80) {
      end--;
    }
    return end;
  }

  private static int afterLastLine(byte[] bytes, int length) {
    int end = length;
    while (end > 0 && bytes[end - 1] != '\n') {
      end--;
    }
    return end;
  }

  private Stretches.Parsed parse(byte[] bytes, int length) {
    List<Line> parsed = new ArrayList<>();
    PlainJson json = new PlainJson(bytes);
    int whole = stretches.triesPlainJson() ? afterLastLine(bytes, length) : 0;
    int at = 0;
    while (at < whole) {
      Line line = line(json, bytes, at);
      parsed.add(line);
      at = line.end();
    }
    if (whole < length) {
      parsed.add(new Line(length, null));
    }
    return () -> take(bytes, parsed);
  }

  private Line line(PlainJson json, byte[] bytes, int from) {
    JsonNode key = null;
    JsonNode value = json.objectAt(from, true);
    if (value != null && bytes[json.end()] == '\t') {
      key = value;
      value = json.objectAt(json.end() + 1, false);
    }
    int at = value == null ? from : json.end();
    boolean alone = true;
    for (; bytes[at] != '\n'; at++) {
      alone &= bytes[at] == '\r' || bytes[at] == ' ';
    }
    return new Line(at + 1, value != null && alone ? plain(key, value) : null);
  }

  private @Nullable Plain plain(@Nullable JsonNode keyJson, JsonNode valueJson) {
    MessagePart value = AvroUnions.unwrap(MessagePart.unwrap(valueJson));
    boolean mayBeAvroSchema = "record".equals(valueJson.path("type").textValue());
    MessagePart key = keyJson == null ? null : MessagePart.unwrap(keyJson);
    boolean hasOddKey = keyJson != null && (key == null || EventDecoder.isEvent(key.payload()));
    if (value == null || hasOddKey || mayBeAvroSchema) {
      return null;
    }
    return new Plain(key, value, messages.prepare(new Message(key, value, null, UNKNOWN_LINE)));
  }

  private void take(byte[] bytes, List<Line> parsed) throws IOException {
    int from = 0;
    for (Line line : parsed) {
      Plain plain = line.plain();
      if (plain != null && lines.takesPlainLine()) {
        lines.add(plain);
      } else {
        lines.read(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, line.end() - from)));
      }
      from = line.end();
    }
  }
}

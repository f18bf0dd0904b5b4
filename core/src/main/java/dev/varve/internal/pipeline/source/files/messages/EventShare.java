package dev.varve.internal.pipeline.source.files.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table's messages from a file, in scratch space. Each entry is a header, and two parts of JSON
 * that each end with a line end. A schema is spelt out once, and then goes by its number.
 */
public final class EventShare {
  private static final int NO_SCHEMA = -1;
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);
  private static final ByteBuffer LINE_END = ByteBuffer.wrap(new byte[] {'\n'});

  /** What an entry's two parts are. */
  private enum Kind {
    KEY_AND_VALUE,
    REASON_AND_RAW,
    SCHEMA_AND_NOTHING,
    /** The origin of the messages that follow. */
    ORIGIN_AND_NOTHING
  }

  private static final List<Kind> KINDS = List.of(Kind.values());

  /** The kind and the line, then the schema and the length of each part. */
  private static final int HEADER_BYTES = 1 + Long.BYTES + 4 * Integer.BYTES;

  private record Part(@Nullable ConnectSchema schema, int length) {}

  private record Entry(
      Kind kind, long line, Part first, Part second, @Nullable TableOrigin origin) {
    int length() {
      return first.length() + 1 + second.length() + 1;
    }
  }

  private final Consumer<ByteBuffer> out;
  private final Map<ConnectSchema, Integer> numbers = new HashMap<>();
  private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
  private final Map<TableOrigin, ByteBuffer> origins = new HashMap<>();
  private @Nullable TableOrigin origin;

  /** {@code out} gets the bytes, and must leave each buffer as it is. */
  EventShare(Consumer<ByteBuffer> out) {
    this.out = out;
  }

  void add(Message message) {
    MessagePart key = message.key();
    MessagePart value = message.value();
    TableOrigin own = message.origin();
    if (own != null && !own.equals(origin)) {
      origin = own;
      ByteBuffer json = origins.computeIfAbsent(own, same -> ExactJson.bytesOf(Json.tree(same)));
      write(Kind.ORIGIN_AND_NOTHING, 0, NO_SCHEMA, json, NO_SCHEMA, NOTHING);
    }
    write(
        Kind.KEY_AND_VALUE,
        message.place().offset(),
        number(key),
        key == null ? NOTHING : ExactJson.bytesOf(key.payload()),
        number(value),
        value == null ? NOTHING : ExactJson.bytesOf(value.payload()));
  }

  void addUnreadable(long line, String reason, String raw) {
    write(Kind.REASON_AND_RAW, line, NO_SCHEMA, quoted(reason), NO_SCHEMA, quoted(raw));
  }

  private static ByteBuffer quoted(String text) {
    return ExactJson.bytesOf(Json.object().textNode(text));
  }

  private int number(@Nullable MessagePart part) {
    ConnectSchema schema = part == null ? null : part.schema();
    if (schema == null) {
      return NO_SCHEMA;
    }
    if (numbers.putIfAbsent(schema, numbers.size()) == null) {
      ByteBuffer definition = ExactJson.bytesOf(schema.definition());
      write(Kind.SCHEMA_AND_NOTHING, 0, NO_SCHEMA, definition, NO_SCHEMA, NOTHING);
    }
    return requireNonNull(numbers.get(schema));
  }

  private void write(
      Kind kind,
      long line,
      int firstSchema,
      ByteBuffer first,
      int secondSchema,
      ByteBuffer second) {
    header.clear().put((byte) KINDS.indexOf(kind)).putLong(line);
    header.putInt(firstSchema).putInt(first.remaining());
    header.putInt(secondSchema).putInt(second.remaining());
    out.accept(header.flip());
    out.accept(first);
    out.accept(LINE_END);
    out.accept(second);
    out.accept(LINE_END);
  }

  public static void replay(Path share, Messages messages, Stretches stretches) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(share), 1 << 16)) {
      List<ConnectSchema> schemas = new ArrayList<>();
      Map<String, TableOrigin> origins = new HashMap<>();
      TableOrigin origin = null;
      byte[] headerBytes = new byte[HEADER_BYTES];
      Stretch stretch = new Stretch(stretches.bytes(), messages, stretches.triesPlainJson());
      while (in.readNBytes(headerBytes, 0, HEADER_BYTES) > 0) {
        ByteBuffer header = ByteBuffer.wrap(headerBytes);
        Entry entry =
            new Entry(
                KINDS.get(header.get()),
                header.getLong(),
                part(header, schemas),
                part(header, schemas),
                origin);
        if (entry.kind() == Kind.SCHEMA_AND_NOTHING) {
          schemas.add(ConnectSchema.of(parse(in.readNBytes(entry.length()), 0, entry.length())));
        } else if (entry.kind() == Kind.ORIGIN_AND_NOTHING) {
          origin =
              origins.computeIfAbsent(
                  new String(in.readNBytes(entry.length()), UTF_8),
                  json -> Json.read(json, TableOrigin.class));
        } else if (entry.length() > MessageLimits.LARGE_BYTES) {
          stretches.addLast(stretch::parse);
          stretch = stretch.next(0);
          replayLarge(entry, in, stretch);
        } else {
          if (!stretch.hasRoomFor(entry)) {
            stretches.add(stretch::parse);
            stretch = stretch.next(Math.max(entry.length(), stretches.bytes()));
          }
          stretch.read(entry, in);
        }
      }
      stretches.addLast(stretch::parse);
    }
  }

  private static Part part(ByteBuffer header, List<ConnectSchema> schemas) {
    int schema = header.getInt();
    return new Part(schema == NO_SCHEMA ? null : schemas.get(schema), header.getInt());
  }

  private static void replayLarge(Entry entry, InputStream in, Stretch before) throws IOException {
    MessageLimits.ONE_LARGE_MESSAGE.lock();
    try {
      Stretch alone = before.next(entry.length());
      alone.read(entry, in);
      alone.parse().take();
    } finally {
      MessageLimits.ONE_LARGE_MESSAGE.unlock();
    }
  }

  /** As characters, since Jackson's parser for bytes refuses half a surrogate pair in a name. */
  private static JsonNode parse(byte[] bytes, int from, int length) {
    try {
      return ExactJson.MAPPER.readTree(
          new InputStreamReader(new ByteArrayInputStream(bytes, from, length), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Some entries, with the bytes of their parts. */
  private static final class Stretch {
    private final byte[] bytes;
    private final Messages messages;
    private final boolean triesPlainJson;
    private final List<Entry> entries = new ArrayList<>();
    private int used;

    Stretch(int size, Messages messages, boolean triesPlainJson) {
      this.bytes = new byte[size];
      this.messages = messages;
      this.triesPlainJson = triesPlainJson;
    }

    Stretch next(int size) {
      return new Stretch(size, messages, triesPlainJson);
    }

    boolean hasRoomFor(Entry entry) {
      return used + entry.length() <= bytes.length;
    }

    void read(Entry entry, InputStream in) throws IOException {
      used += in.readNBytes(bytes, used, entry.length());
      entries.add(entry);
    }

    Stretches.Parsed parse() {
      PlainJson json = new PlainJson(bytes);
      List<Runnable> steps = new ArrayList<>();
      int at = 0;
      for (Entry entry : entries) {
        MessagePart first = parse(json, at, entry.first(), true);
        MessagePart second = parse(json, at + entry.first().length() + 1, entry.second(), false);
        at += entry.length();
        if (entry.kind() == Kind.REASON_AND_RAW) {
          steps.add(() -> messages.unreadable(entry.line(), text(first), text(second)));
        } else {
          Message message =
              new Message(first, second, null, MessageLocation.line(entry.line()), entry.origin());
          Consumer<Message> receiver = messages.prepare(message);
          steps.add(() -> receiver.accept(message));
        }
      }
      return () -> steps.forEach(Runnable::run);
    }

    private @Nullable MessagePart parse(PlainJson json, int from, Part part, boolean first) {
      if (part.length() == 0) {
        return null;
      }
      // Jackson's tree of a large message is the smaller one.
      JsonNode plain =
          triesPlainJson && part.length() <= MessageLimits.LARGE_BYTES
              ? json.objectAt(from, first)
              : null;
      return new MessagePart(
          plain != null ? plain : EventShare.parse(bytes, from, part.length()), part.schema());
    }

    private static String text(@Nullable MessagePart part) {
      return requireNonNull(part).payload().textValue();
    }
  }
}

package dev.varve.internal.pipeline.source.files.messages;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.dialects.StreamOrigins;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds whether a file's only share would be the same as the file. Its table can then read the file
 * itself, and nothing is copied. In any doubt, the file is left to the {@link EventFileSplitter}.
 */
public final class SoleTable implements Messages {
  private static final int SAMPLES = 5;

  /** Ends the reading. */
  private static final class NeedsSplitting extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NeedsSplitting() {
      super(null, null, false, false);
    }
  }

  private final MessageTables tables;
  private final @Nullable Messages next;
  private @Nullable TableName table;

  private SoleTable(FolderRoutes folder, @Nullable Messages next) {
    this.tables = new MessageTables(folder, new StreamOrigins());
    this.next = next;
  }

  /** Reads the whole file to find out. */
  public static Optional<TableName> of(Path file, FolderRoutes folder, Stretches stretches)
      throws IOException {
    if (!isCheapToRead(file, stretches)) {
      return Optional.empty();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new SoleTable(folder, null).read(in, stretches);
    }
  }

  /**
   * Goes by some lines from the start, the end and between. Empty also for a file that is so small
   * that a guess would save little.
   */
  public static Optional<TableName> guess(Path file, FolderRoutes folder, Stretches stretches)
      throws IOException {
    int sampleBytes = stretches.bytes() / 4;
    long lastStart = Files.size(file) - sampleBytes;
    if (lastStart < 4L * SAMPLES * sampleBytes || !isCheapToRead(file, stretches)) {
      return Optional.empty();
    }
    SoleTable sole = new SoleTable(folder, null);
    for (int i = 0; i < SAMPLES; i++) {
      InputStream lines = wholeLines(file, lastStart * i / (SAMPLES - 1), sampleBytes);
      try {
        if (sole.read(lines, stretches).isEmpty()) {
          return Optional.empty();
        }
      } catch (IOException e) {
        // Only reading from the start tells the line that is at fault.
        return Optional.empty();
      }
    }
    return Optional.ofNullable(sole.table);
  }

  /**
   * For a file that cannot be read to its end: the one table of the messages before that point, or
   * the folder's if there are none.
   */
  public static Optional<TableName> untilFailure(
      Path file, FolderRoutes folder, Stretches stretches) {
    SoleTable sole = new SoleTable(folder, null);
    try {
      MessageFile.read(file, sole, stretches);
      return Optional.empty();
    } catch (NeedsSplitting e) {
      return Optional.empty();
    } catch (IOException expected) {
      return Optional.of(sole.tables.settle());
    }
  }

  /** Like {@link #of}, but hands the messages on for as long as they are all for one table. */
  public static Optional<TableName> whileReading(
      InputStream file, FolderRoutes folder, Messages messages, Stretches stretches)
      throws IOException {
    return new SoleTable(folder, messages).read(file, stretches);
  }

  @Override
  public void message(Message message) {
    prepare(message, next == null ? null : named -> next::message).accept(message);
  }

  @Override
  public Consumer<Message> prepare(Message message) {
    return prepare(message, next == null ? null : next::prepare);
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    require(table != null);
    if (next != null) {
      next.unreadable(line, reason, raw);
    }
  }

  /**
   * Unpacking a file or decoding another container a second time would cost more than a share does.
   */
  private static boolean isCheapToRead(Path file, Stretches stretches) throws IOException {
    return stretches.triesPlainJson() && MessageFile.isPlainJson(file);
  }

  private static InputStream wholeLines(Path file, long from, int length) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(from);
      byte[] bytes = in.readNBytes(length);
      int start = from == 0 ? 0 : ArrayUtils.indexOf(bytes, (byte) '\n') + 1;
      int end = ArrayUtils.lastIndexOf(bytes, (byte) '\n') + 1;
      return new ByteArrayInputStream(bytes, start, end - start);
    }
  }

  private Optional<TableName> read(InputStream in, Stretches stretches) throws IOException {
    try {
      new PlainLines(this, stretches).read(in);
      return Optional.ofNullable(table);
    } catch (NeedsSplitting e) {
      return Optional.empty();
    }
  }

  private Consumer<Message> prepare(
      Message message, @Nullable Function<Message, Consumer<Message>> onward) {
    if (EventDecoder.isPassedOver(message)) {
      return passedOver -> {};
    }
    boolean same = isSameInAShare(message.key()) && isSameInAShare(message.value());
    TableOrigin named = tables.namedBy(message);
    Consumer<Message> receiver = onward == null ? unread -> {} : onward.apply(message.from(named));
    return placed -> {
      Message taken = tables.take(placed, named);
      TableName own = taken == null ? null : tables.tableOf(taken);
      require(same && own != null && (table == null || table.equals(own)));
      table = own;
      receiver.accept(requireNonNull(taken));
    };
  }

  private static boolean isSameInAShare(@Nullable MessagePart part) {
    return part == null || ExactJson.readsBackAlike(part.payload());
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new NeedsSplitting();
    }
  }
}

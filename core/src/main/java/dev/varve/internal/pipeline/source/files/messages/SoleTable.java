package dev.varve.internal.pipeline.source.files.messages;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.EventDecoder;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessagePart;
import dev.varve.internal.pipeline.source.files.FileBytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds whether a file's only share would be the same as the file. Its table can then read the file
 * itself, and nothing is copied. In any doubt, the file is left to the {@link EventFileSplitter}.
 */
public final class SoleTable implements Messages {
  /** Ends the reading. */
  private static final class NeedsSplitting extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NeedsSplitting() {
      super(null, null, false, false);
    }
  }

  private final TableName folderTable;
  private @Nullable TableName table;

  private SoleTable(TableName folderTable) {
    this.folderTable = folderTable;
  }

  /** Unpacking a file or decoding Avro a second time would cost more than a share does. */
  public static Optional<TableName> of(Path file, TableName folderTable, Stretches stretches)
      throws IOException {
    if (!stretches.triesPlainJson() || FileBytes.isGzip(file) || MessageFile.isAvro(file)) {
      return Optional.empty();
    }
    SoleTable sole = new SoleTable(folderTable);
    try {
      MessageFile.read(file, sole, stretches);
      return Optional.ofNullable(sole.table);
    } catch (NeedsSplitting e) {
      return Optional.empty();
    }
  }

  @Override
  public void message(Message message) {
    prepare(message).accept(message);
  }

  @Override
  public Consumer<Message> prepare(Message message) {
    if (EventDecoder.isPassedOver(message)) {
      return passedOver -> {};
    }
    Optional<TableName> named = EventDecoder.tableOf(message);
    boolean same = isSameInAShare(message.key()) && isSameInAShare(message.value());
    return placed -> {
      require(same && (table != null || placed.value() != null));
      TableName own = named.orElse(requireNonNullElse(table, folderTable));
      require(table == null || table.equals(own));
      table = own;
    };
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    require(table != null);
  }

  private static boolean isSameInAShare(@Nullable MessagePart part) {
    return part == null || MessagePart.readsBackAlike(part.payload());
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new NeedsSplitting();
    }
  }
}

package dev.varve.internal.pipeline.source.files.messages;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.dialects.StreamOrigins;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.files.TableSpools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts a file of events by table, as {@link MessageTables} assigns them. */
public final class EventFileSplitter implements Messages {
  private static final int MAX_UNPLACED = 1000;

  private final TableSpools spools;
  private final MessageTables tables;
  private final Map<TableName, EventShare> shares = new HashMap<>();

  /** What comes before any message has named a table is for the first that does. */
  private final TableSpools.Spool first;

  private int unplaced;
  private boolean endsCut;
  private boolean beginsWithTombstone;
  private @Nullable TableName current;
  private EventShare share;

  private EventFileSplitter(Scratch scratch, FolderRoutes folder, StreamOrigins stream) {
    this.spools = new TableSpools(scratch);
    this.tables = new MessageTables(folder, stream);
    this.first = spools.unassigned();
    this.share = new EventShare(first::append);
  }

  /**
   * What can show the table of the tombstones with which a file begins. It is used only for those.
   *
   * @param neighbours the nearest files of the same stream, the earlier ones first
   * @param earlierTable the only table for which the folder has had files, if there is one
   */
  public record Surroundings(Iterable<Path> neighbours, @Nullable TableName earlierTable) {}

  /** Writes each table's messages to a file that {@link EventShare#replay} reads. */
  public static Map<TableName, Path> split(
      Path file,
      FolderRoutes folder,
      Surroundings around,
      Scratch scratch,
      Supplier<Stretches> stretches)
      throws IOException {
    EventFileSplitter splitter = new EventFileSplitter(scratch, folder, new StreamOrigins());
    MessageFile.read(file, splitter, stretches.get());
    if (splitter.beginsWithTombstone) {
      // If all else fails, the shard of a file with one table shows in its own later messages.
      List<Path> own = splitter.shares.size() == 1 ? List.of(file) : List.of();
      Optional<StreamOrigins> stream =
          firstWithOrigin(around.neighbours(), folder, stretches)
              .or(() -> firstWithOrigin(own, folder, stretches));
      if (stream.isPresent()) {
        splitter = new EventFileSplitter(scratch, folder, stream.get());
        MessageFile.read(file, splitter, stretches.get());
      }
    }
    if (splitter.beginsWithTombstone && splitter.current == null) {
      splitter.moveTo(requireNonNullElse(around.earlierTable(), folder.tableOfTombstones()));
    }
    // The rest of the message may name a table other than the folder's.
    if (splitter.current == null && splitter.unplaced == 1 && splitter.endsCut) {
      throw new IOException("it ends in the middle of its first message");
    }
    if (splitter.current == null && splitter.unplaced > 0) {
      splitter.moveTo(splitter.tables.settle());
    }
    return splitter.spools.finish();
  }

  private static Optional<StreamOrigins> firstWithOrigin(
      Iterable<Path> files, FolderRoutes folder, Supplier<Stretches> stretches) {
    for (Path file : files) {
      StreamOrigins stream = after(file, folder, stretches.get());
      if (stream.last() != null) {
        return Optional.of(stream);
      }
    }
    return Optional.empty();
  }

  /** The stream as a file leaves it, or as much of the file as can be read. */
  private static StreamOrigins after(Path file, FolderRoutes folder, Stretches stretches) {
    StreamOrigins stream = new StreamOrigins();
    MessageTables tables = new MessageTables(folder, stream);
    try {
      MessageFile.read(
          file,
          new Messages() {
            @Override
            public void message(Message message) {
              if (message.value() != null && !EventDecoder.isPassedOver(message)) {
                tables.take(message, tables.namedBy(message));
              }
            }

            @Override
            public void unreadable(long line, String reason, String raw) {}
          },
          stretches);
    } catch (IOException e) {
      // Its own turn reports that.
    }
    return stream;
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
    TableOrigin named = tables.namedBy(message);
    return placed -> {
      Message taken = tables.take(placed, named);
      if (taken == null) {
        unreadable(placed.place().offset(), StreamOrigins.NO_OWNER, placed.toLine());
      } else {
        add(tables.tableOf(taken), taken);
      }
    };
  }

  private void add(@Nullable TableName table, Message message) {
    if (table != null) {
      moveTo(table);
    }
    beginsWithTombstone |= table == null;
    shareOfNext().add(message);
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    endsCut = MessageFile.mayBeCut(raw);
    shareOfNext().addUnreadable(line, reason, raw);
  }

  private EventShare shareOfNext() {
    if (current == null && ++unplaced > MAX_UNPLACED) {
      moveTo(tables.settle());
    }
    return share;
  }

  private void moveTo(TableName table) {
    if (current == null) {
      spools.assign(table, first);
      shares.put(table, share);
    } else if (!table.equals(current)) {
      share = shares.computeIfAbsent(table, name -> new EventShare(spools.of(name)::append));
    }
    current = table;
  }
}

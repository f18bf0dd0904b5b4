package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.files.TableSpools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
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
  private @Nullable TableName current;
  private EventShare share;

  private EventFileSplitter(Scratch scratch, TableName folderTable) {
    this.spools = new TableSpools(scratch);
    this.tables = new MessageTables(folderTable);
    this.first = spools.unassigned();
    this.share = new EventShare(first::append);
  }

  /** Writes each table's messages to a file that {@link EventShare#replay} reads. */
  public static Map<TableName, Path> split(
      Path file, TableName folderTable, Scratch scratch, Stretches stretches) throws IOException {
    EventFileSplitter splitter = new EventFileSplitter(scratch, folderTable);
    MessageFile.read(file, splitter, stretches);
    // The rest of the message may name a table other than the folder's.
    if (splitter.current == null && splitter.unplaced == 1 && splitter.endsCut) {
      throw new IOException("it ends in the middle of its first message");
    }
    if (splitter.unplaced > 0) {
      splitter.moveTo(splitter.tables.settle());
    }
    return splitter.spools.finish();
  }

  @Override
  public void message(Message message) {
    prepare(message).accept(message);
  }

  @Override
  public Consumer<Message> prepare(Message message) {
    return tables.prepare(
        message,
        (table, placed) -> {
          if (table != null) {
            moveTo(table);
          }
          shareOfNext().add(placed);
        });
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

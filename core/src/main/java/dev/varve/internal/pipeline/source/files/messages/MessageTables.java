package dev.varve.internal.pipeline.source.files.messages;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.EventDecoder;
import dev.varve.internal.pipeline.source.events.Message;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows which table each message of a file is for. A message that names none goes with the one
 * before it, and failing that to the table of the file's folder.
 */
final class MessageTables {
  private final TableName folderTable;
  private @Nullable TableName current;

  MessageTables(TableName folderTable) {
    this.folderTable = folderTable;
  }

  /**
   * Does the work of {@link Messages#prepare}.
   *
   * @param receiver gets the message in its turn, unless it is passed over. Its table is null for a
   *     tombstone that no other message precedes
   */
  Consumer<Message> prepare(Message message, BiConsumer<@Nullable TableName, Message> receiver) {
    if (EventDecoder.isPassedOver(message)) {
      return passedOver -> {};
    }
    Optional<TableName> named = EventDecoder.tableOf(message);
    return placed -> {
      if (placed.value() != null) {
        current = named.orElseGet(this::settle);
      }
      receiver.accept(current, placed);
    };
  }

  /** The table of the last message, which is the folder's from now on if it had none. */
  TableName settle() {
    current = requireNonNullElse(current, folderTable);
    return current;
  }
}

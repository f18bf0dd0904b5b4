package dev.varve.internal.pipeline.source.files.messages;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.dialects.StreamOrigins;
import dev.varve.internal.pipeline.source.events.message.Message;
import org.jspecify.annotations.Nullable;

/**
 * Follows which table each message of a file is for. A row that names none goes with the message
 * before it, and failing that to the table of the file's folder.
 */
final class MessageTables {
  private final Routes routes;
  private final TableOrigin ofFolder;
  private final TableOrigin place;
  private final StreamOrigins stream;
  private @Nullable TableOrigin current;
  private @Nullable TableName currentTable;

  /** {@code stream} may have noted the messages of the file before. */
  MessageTables(FolderRoutes folder, StreamOrigins stream) {
    this.routes = folder.routes();
    this.ofFolder = TableOrigin.named(folder.folderTable());
    this.place = folder.place();
    this.stream = stream;
  }

  /**
   * The origin that a message names, with what its folder adds. This can be asked on any thread.
   */
  @Nullable TableOrigin namedBy(Message message) {
    return StreamOrigins.named(message, place);
  }

  /**
   * Takes a message in its turn, and gives it its origin. A tombstone that no other message
   * precedes gets none.
   *
   * @return null for a tombstone that may be any of several origins'
   */
  @CanIgnoreReturnValue
  @Nullable Message take(Message message, @Nullable TableOrigin named) {
    if (message.value() == null) {
      return stream.last() == null
          ? message
          : stream.ownerOf(message, false).map(message::from).orElse(null);
    }
    Message placed = message.from(named != null ? named : requireNonNullElse(current, ofFolder));
    moveTo(requireNonNull(placed.origin()));
    stream.note(placed);
    return placed;
  }

  /** For a message that has been taken. Null if none so far has had an origin. */
  @Nullable TableName tableOf(Message message) {
    TableOrigin origin = message.origin();
    return origin == null ? currentTable : moveTo(origin);
  }

  /** The table of the last message, which is the folder's from now on if it had none. */
  TableName settle() {
    return moveTo(requireNonNullElse(current, ofFolder));
  }

  @CanIgnoreReturnValue
  private TableName moveTo(TableOrigin origin) {
    if (currentTable == null || !origin.equals(current)) {
      current = origin;
      currentTable = routes.tableOf(origin);
    }
    return currentTable;
  }
}

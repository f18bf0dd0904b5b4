package dev.varve.internal.pipeline.source.files.messages;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.ConnectSchema;
import dev.varve.internal.pipeline.source.events.EventDecoder;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.MessagePart;
import dev.varve.internal.pipeline.source.files.TableSpools;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file of events by table. A message that names none goes with the one before it, and
 * failing that to the table of the file's folder.
 */
public final class EventFileSplitter implements Messages {
  private static final int MAX_UNPLACED = 1000;

  private final TableSpools shares;
  private final TableName folderTable;
  private final List<ObjectNode> unplaced = new ArrayList<>();

  /** A share spells each schema out once, and then refers to it by number. */
  private final Map<TableName, Map<ConnectSchema, Integer>> schemas = new HashMap<>();

  private @Nullable TableName current;

  private EventFileSplitter(Scratch scratch, TableName folderTable) {
    this.shares = new TableSpools(scratch);
    this.folderTable = folderTable;
  }

  /** Writes each table's messages to a file that {@link #replay} reads. */
  public static Map<TableName, Path> split(Path file, TableName folderTable, Scratch scratch)
      throws IOException {
    EventFileSplitter splitter = new EventFileSplitter(scratch, folderTable);
    MessageFile.read(file, splitter);
    splitter.moveTo(requireNonNullElse(splitter.current, folderTable));
    return splitter.shares.finish();
  }

  @Override
  public void message(Message message, long bytes) {
    if (EventDecoder.isPassedOver(message)) {
      return;
    }
    Optional<TableName> named = EventDecoder.tableOf(message);
    if (named.isPresent() || message.value() != null) {
      moveTo(named.orElse(requireNonNullElse(current, folderTable)));
    }
    ObjectNode entry = Json.object().put("line", message.place().offset());
    store(entry, "key", message.key());
    store(entry, "value", message.value());
    write(entry);
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    write(Json.object().put("line", line).put("reason", reason).put("raw", raw));
  }

  private void moveTo(TableName table) {
    current = table;
    unplaced.forEach(entry -> shares.append(table, entry + "\n"));
    unplaced.clear();
  }

  /** What comes before any message has named a table waits for the first that does. */
  private void write(ObjectNode entry) {
    unplaced.add(entry);
    if (current != null || unplaced.size() > MAX_UNPLACED) {
      moveTo(requireNonNullElse(current, folderTable));
    }
  }

  private void store(ObjectNode entry, String name, @Nullable MessagePart part) {
    if (part == null) {
      return;
    }
    ObjectNode stored = entry.putObject(name).set("payload", part.payload());
    ConnectSchema schema = part.schema();
    if (schema != null) {
      Map<ConnectSchema, Integer> numbers =
          current == null
              ? new HashMap<>()
              : schemas.computeIfAbsent(current, table -> new HashMap<>());
      if (numbers.putIfAbsent(schema, numbers.size()) == null) {
        stored.set("definition", schema.definition());
      }
      stored.put("schema", numbers.get(schema));
    }
  }

  public static void replay(Path share, Messages messages) throws IOException {
    Map<Integer, ConnectSchema> schemas = new HashMap<>();
    try (BufferedReader lines = Files.newBufferedReader(share)) {
      for (String text = lines.readLine(); text != null; text = lines.readLine()) {
        JsonNode entry = MessagePart.EXACT.readTree(text);
        long line = entry.path("line").asLong();
        if (entry.has("reason")) {
          messages.unreadable(line, entry.path("reason").asText(), entry.path("raw").asText());
        } else {
          messages.message(
              new Message(
                  restore(entry.path("key"), schemas),
                  restore(entry.path("value"), schemas),
                  null,
                  MessageLocation.line(line)),
              text.length());
        }
      }
    }
  }

  private static @Nullable MessagePart restore(
      JsonNode stored, Map<Integer, ConnectSchema> schemas) {
    if (stored.has("definition")) {
      schemas.put(stored.path("schema").asInt(), ConnectSchema.of(stored.path("definition")));
    }
    return stored.isMissingNode()
        ? null
        : new MessagePart(stored.path("payload"), schemas.get(stored.path("schema").asInt(-1)));
  }
}

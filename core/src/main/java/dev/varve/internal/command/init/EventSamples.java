package dev.varve.internal.command.init;

import static java.util.stream.Collectors.toMap;

import dev.varve.VarveException;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.files.messages.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.LoggerFactory;

/** Sorts a file's first events by table. Those that cannot be read are for a run to reject. */
final class EventSamples implements Messages {
  private final TableName folderTable;
  private final RowReader reader;
  private final int most;
  private final Map<TableName, List<Event>> tables = new HashMap<>();

  EventSamples(TableName folderTable, RowReader reader, int most) {
    this.folderTable = folderTable;
    this.reader = reader;
    this.most = most;
  }

  @Override
  public void message(Message message) {
    if (message.value() == null || EventDecoder.isPassedOver(message)) {
      return;
    }
    List<Event> events =
        tables.computeIfAbsent(
            EventDecoder.tableOf(message).orElse(folderTable), table -> new ArrayList<>());
    try {
      if (events.size() < most) {
        events.addAll(EventDecoder.events(message, reader, false));
      }
    } catch (BadMessage e) {
      unreadable(message.place().offset(), VarveException.describe(e), "");
    }
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    LoggerFactory.getLogger(EventSamples.class).debug("Passed over line {}: {}", line, reason);
  }

  Map<TableName, Sample> samples() {
    return tables.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, table -> sample(table.getValue())));
  }

  private static Sample sample(List<Event> events) {
    List<String> names =
        events.stream().flatMap(event -> event.row().keySet().stream()).distinct().toList();
    return new Sample(
        Sample.Form.EVENTS,
        false,
        names,
        events.stream()
            .filter(event -> !event.row().isEmpty())
            .map(
                event ->
                    new Sample.Row(
                        event.op(),
                        names.stream()
                            .map(name -> Objects.toString(event.row().get(name), ""))
                            .toList()))
            .toList(),
        events.stream()
            .map(Event::keyNames)
            .filter(key -> !key.isEmpty())
            .findFirst()
            .orElse(List.of()));
  }
}

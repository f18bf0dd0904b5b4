package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.CsvSettings;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import dev.varve.internal.pipeline.source.files.messages.Messages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV whose header has the fields that Debezium's flattening adds. Each record is the message
 * that it would be in JSON without a schema.
 */
public final class FlattenedCsv {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();
  private static final String DELIMITERS = ",\t;|";
  private static final Pattern FIELD_END = Pattern.compile("[" + DELIMITERS + "]");

  /** Only numbers that are written back as they came, so that a column of text loses nothing. */
  private static final Pattern NUMBER =
      Pattern.compile("(?!-0(\\.0*)?$)-?(0|[1-9]\\d{0,37})(\\.\\d{1,38})?");

  private final CsvFile file;
  private final byte @Nullable [] nullWord;
  private final Messages messages;
  private List<String> header = List.of();

  private FlattenedCsv(CsvFile file, CsvSettings settings, Messages messages) {
    this.file = file;
    this.nullWord = settings.nullWord();
    this.messages = messages;
  }

  /** Takes the start of a file. */
  public static boolean isOne(String start) {
    return start.indexOf('_') >= 0 && headerLine(start).isPresent();
  }

  public static void read(Path path, String start, CsvSettings settings, Messages messages)
      throws IOException {
    String line = headerLine(start).orElseThrow();
    char delimiter =
        requireNonNullElse(
            settings.delimiter(),
            Collections.max(
                DELIMITERS.chars().mapToObj(each -> (char) each).toList(),
                comparing(each -> StringUtils.countMatches(line, each))));
    CsvFile file =
        new CsvFile(path, settings.encoding(), delimiter, line.contains(delimiter + " "), false);
    file.read(new FlattenedCsv(file, settings, messages)::visit);
  }

  /** The first line with several fields, below any title. Its encoding is not known yet. */
  private static Optional<String> headerLine(String start) {
    return start
        .lines()
        .map(line -> StringUtils.replaceChars(line, "\0\"\uFEFF\uFFFD", ""))
        .filter(line -> FIELD_END.splitAsStream(line).filter(StringUtils::isNotBlank).count() > 1)
        .findFirst()
        .filter(line -> !line.contains("{") && namesAddedField(FIELD_END.splitAsStream(line)));
  }

  private static boolean namesAddedField(Stream<String> names) {
    return names.map(String::strip).anyMatch(MessageFile::isAddedByFlattening);
  }

  private boolean visit(CsvRow row) throws IOException {
    List<String> fields = row.fields();
    if (header.isEmpty() ? namesAddedField(fields.stream()) : repeatsHeader(fields)) {
      header = fields.stream().map(String::strip).toList();
      if (Set.copyOf(header).size() < header.size()) {
        throw new IOException("its header at line " + row.line() + " names a column twice");
      }
    } else if (row.width() == header.size()) {
      ObjectNode value = NODES.objectNode();
      for (int i = 0; i < header.size(); i++) {
        String name = header.get(i);
        value.set(name, row.isNull(i, nullWord) ? NODES.nullNode() : value(name, fields.get(i)));
      }
      messages.message(
          new Message(null, new MessagePart(value, null), null, MessageLocation.line(row.line())));
    } else if (!header.isEmpty()) {
      messages.unreadable(
          row.line(),
          "it has %d fields, and its header %d".formatted(row.width(), header.size()),
          row.raw(file.delimiter()));
    }
    return true;
  }

  /** Files that were joined end to end keep their headers. */
  private boolean repeatsHeader(List<String> fields) {
    return fields.get(0).endsWith(header.get(0))
        && fields.stream()
            .skip(1)
            .map(String::strip)
            .toList()
            .equals(header.subList(1, header.size()));
  }

  private static JsonNode value(String name, String text) {
    String word = name.equals("__deleted") ? Names.fold(text.strip()) : text;
    if (word.equals("true") || word.equals("false")) {
      return NODES.booleanNode(word.equals("true"));
    }
    return NUMBER.matcher(text).matches() ? ExactJson.parse(text) : NODES.textNode(text);
  }
}

package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.state.ledger.Rejects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Rows that could not be decoded, kept in scratch space however many there are. */
public final class MalformedRows {
  private static final int BUFFERED_CHARACTERS = 1 << 20;

  private final Path file;
  private final StringBuilder lines = new StringBuilder();
  private int longest;

  public MalformedRows(Scratch scratch) {
    this.file = scratch.next(".json");
  }

  public void add(long input, long row, String reason, String raw, RawLayout layout) {
    add(input, row, reason, raw, layout, MessageLocation.line(row));
  }

  public void add(
      long input, long row, String reason, String raw, RawLayout layout, MessageLocation place) {
    ObjectNode fields =
        Json.object()
            .put("input", input)
            .put("row_no", row)
            .put("raw", raw)
            .put("layout", StoredJson.write(layout));
    fields.put("reason", StringUtils.abbreviateMiddle(reason, "...", 500));
    if (place.topic() != null) {
      fields
          .putObject("message")
          .put("topic", place.topic())
          .put("partition", place.partition())
          .put("offset", place.offset())
          .put(
              "published_at",
              place.publishedAt() == null
                  ? null
                  : Micros.toInstant(place.publishedAt()).toString());
    }
    String line = fields.toString();
    longest = Math.max(longest, line.length());
    if (lines.append(line).append('\n').length() > BUFFERED_CHARACTERS) {
      flush();
    }
  }

  /** {@linkplain Rejects#MALFORMED The rows}, with {@code base} added to the input ids. */
  public Optional<Rows> rows(long base) {
    if (longest == 0) {
      return Optional.empty();
    }
    flush();
    return Optional.of(
        Rows.in(
            Rejects.MALFORMED.of(
                SqlTemplate.of(
                        """
                        SELECT input + ${base} AS input, row_no, reason, raw, layout, message
                         FROM read_json(${file}, format = 'newline_delimited', maximum_object_size = ${longest},
                           hive_partitioning = false,
                           columns = {input: 'BIGINT', row_no: 'BIGINT', reason: 'VARCHAR', raw: 'VARCHAR',
                                      layout: 'VARCHAR', message: ${message}})\
                        """)
                    .with("base", base)
                    .with("file", Sql.files(List.of(file)))
                    .with("longest", Math.max(1 << 20, 4L * longest))
                    .with("message", literal(Rejects.MESSAGE.sql().text())))));
  }

  private void flush() {
    try {
      Files.write(
          file,
          lines.toString().getBytes(UTF_8),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
      lines.setLength(0);
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
  }
}

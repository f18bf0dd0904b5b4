package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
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
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Rows that could not be decoded, kept in scratch space however many there are. */
public final class MalformedRows {
  private static final int BUFFERED_CHARACTERS = 1 << 20;

  private final Path file;
  private final StringBuilder lines = new StringBuilder();
  private long longest;

  public MalformedRows(Scratch scratch) {
    this.file = scratch.next(".json");
  }

  public void add(long input, long row, String reason, String raw, RawLayout layout) {
    add(input, row, reason, raw, layout, MessageLocation.line(row));
  }

  public void add(
      long input,
      long row,
      String reason,
      @Nullable String raw,
      RawLayout layout,
      MessageLocation place) {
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
    if (raw != null && raw.length() > BUFFERED_CHARACTERS) {
      // Copies of a large text could fill the heap.
      flush();
      longest = Math.max(longest, append(out -> Json.write(fields, out)));
      lines.append('\n');
      return;
    }
    String line = fields.toString();
    longest = Math.max(longest, 3L * line.length());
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
                    .with("longest", Math.max(1 << 20, longest + 1))
                    .with("message", literal(Rejects.MESSAGE.sql().text())))));
  }

  private void flush() {
    append(out -> out.append(lines));
    lines.setLength(0);
  }

  /** Returns how many bytes were written. */
  @CanIgnoreReturnValue
  private long append(IOConsumer<Writer> text) {
    try (CountingOutputStream bytes =
        new CountingOutputStream(
            Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND))) {
      try (Writer out = new OutputStreamWriter(bytes, UTF_8)) {
        text.accept(out);
      }
      return bytes.getByteCount();
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
  }
}

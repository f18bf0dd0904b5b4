package dev.varve.internal.pipeline.source.files.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.pipeline.source.files.DataNames;
import dev.varve.internal.pipeline.source.files.FileBytes;
import dev.varve.internal.pipeline.source.files.FileRanges;
import dev.varve.internal.pipeline.source.files.csv.FlattenedCsv;
import dev.varve.internal.pipeline.source.files.packing.Unpacking;
import dev.varve.internal.pipeline.source.files.parquet.ParquetMessages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** Reads a file of events, in whichever container its first bytes show. */
public final class MessageFile {
  private static final int SNIFFED_BYTES = 4096;

  /** The header of a wide CSV file names its last columns only this far in. */
  private static final int LONGEST_HEADER = 60 << 10;

  private static final Set<String> ALWAYS_EVENTS = Set.of("json", "jsonl", "ndjson", "avro");
  private static final Set<String> USUALLY_ROWS = Set.of("csv", "tsv", "parquet");
  private static final Pattern NAMED_BY_DMS =
      Pattern.compile("(LOAD[0-9A-F]{8}|(CDC_TXN-)?\\d{8}-\\d{9})\\..*");
  private static final Pattern JSON =
      Pattern.compile(
          "\uFEFF?\\s*+(/\\*.*?\\*/\\s*+)?(\\[\\s*+|[^\\t^\\n,]*+[\\t^])?\\{\\s*\".*",
          Pattern.DOTALL);

  private static final Pattern ADDED_BY_FLATTENING =
      Pattern.compile("__(deleted|table|source_\\w+|ts_[mun]s|lsn)");

  private MessageFile() {}

  /** Whether a column makes rows events. Those with only an operation are read well as rows. */
  public static boolean isAddedByFlattening(String column) {
    return column.startsWith("__") && ADDED_BY_FLATTENING.matcher(column).matches();
  }

  /** Whether a file holds events, if its name says. DMS writes none to CSV or Parquet. */
  public static Optional<Boolean> byName(String fileName) {
    String extension = DataNames.extension(fileName);
    if (USUALLY_ROWS.contains(extension) && NAMED_BY_DMS.matcher(fileName).matches()) {
      return Optional.of(false);
    }
    return ALWAYS_EVENTS.contains(extension) ? Optional.of(true) : Optional.empty();
  }

  /** Whether a file holds events. It reads no more of it than it must. */
  public static boolean isOne(String name, FileRanges file) throws IOException {
    String extension = DataNames.extension(name);
    if (ALWAYS_EVENTS.contains(extension)) {
      return true;
    }
    String start = start(FileBytes.unpacked(file.fromStart()));
    if (start.startsWith(ParquetMessages.MAGIC)) {
      return ParquetMessages.holdsEvents(file);
    }
    return FlattenedCsv.isOne(start)
        || (!USUALLY_ROWS.contains(extension)
            && (start.startsWith(AvroMessages.MAGIC) || JSON.matcher(start).matches()));
  }

  public static void read(Path file, Messages messages, Stretches stretches) throws IOException {
    String start = start(FileBytes.open(file));
    if (start.startsWith(ParquetMessages.MAGIC)) {
      ParquetMessages.read(file, messages);
    } else if (FlattenedCsv.isOne(start)) {
      FlattenedCsv.read(file, start, stretches.csv(), messages);
    } else {
      try (InputStream in = FileBytes.open(file)) {
        if (start.startsWith(AvroMessages.MAGIC)) {
          AvroMessages.read(in, messages);
        } else {
          new PlainLines(messages, stretches).read(in);
        }
      }
    }
  }

  /**
   * Whether text that is no message could be the start of one, of a tombstone, or of a file's
   * magic.
   */
  static boolean mayBeCut(String text) {
    return text.length() < AvroMessages.MAGIC.length()
        || text.matches("(?s)\\{.*\\t(n|nu|nul)")
        || (text.startsWith("{")
            && StringUtils.countMatches(text, '{') > StringUtils.countMatches(text, '}'));
  }

  /** Whether a file's bytes are JSON as they are stored. */
  static boolean isPlainJson(Path file) throws IOException {
    return !FileBytes.isPacked(file)
        && !FileBytes.startsWith(file, AvroMessages.MAGIC)
        && isJsonOrAvro(file);
  }

  /** Whether a file of events is in a container that cannot be read as a table. */
  public static boolean isJsonOrAvro(Path file) throws IOException {
    String start = start(FileBytes.open(file));
    return !start.startsWith(ParquetMessages.MAGIC) && !FlattenedCsv.isOne(start);
  }

  /** Closes the stream. Damage is left to the file's reader, which gives what comes before it. */
  private static String start(InputStream in) throws IOException {
    ByteArrayOutputStream start = new ByteArrayOutputStream();
    try (in) {
      IOUtils.copyLarge(in, start, 0, SNIFFED_BYTES);
      if (!start.toString(UTF_8).contains("\n")) {
        IOUtils.copyLarge(in, start, 0, LONGEST_HEADER);
      }
    } catch (Unpacking.Damaged e) {
      if (start.size() == 0) {
        throw e;
      }
    }
    return start.toString(UTF_8);
  }
}

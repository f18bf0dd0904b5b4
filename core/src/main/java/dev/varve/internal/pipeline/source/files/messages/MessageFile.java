package dev.varve.internal.pipeline.source.files.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.events.AvroAsJson;
import dev.varve.internal.pipeline.source.events.AvroParts;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.files.FileBytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileStream;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.lang3.StringUtils;

/** Reads a file of events, in whichever form its first bytes show. */
public final class MessageFile {
  private static final String AVRO_MAGIC = "Obj\1";
  private static final int SNIFFED_BYTES = 4096;
  private static final Pattern NEVER = Pattern.compile(".*\\.(csv|tsv|parquet)(\\.gz)?");
  private static final Pattern ALWAYS = Pattern.compile(".*\\.(json|jsonl|ndjson|avro)(\\.gz)?");
  private static final Pattern JSON =
      Pattern.compile(
          "\uFEFF?\\s*+(/\\*.*?\\*/\\s*+)?([^\\t^\\n,]*+[\\t^])?\\{\\s*\".*", Pattern.DOTALL);

  private MessageFile() {}

  /** Whether a file holds events, if its name says. */
  public static Optional<Boolean> byName(String fileName) {
    String name = Names.fold(fileName);
    return NEVER.matcher(name).matches()
        ? Optional.of(false)
        : Optional.of(true).filter(events -> ALWAYS.matcher(name).matches());
  }

  /** Whether a file holds events. Its bytes are opened only if its name does not say. */
  public static boolean isOne(String name, IOSupplier<InputStream> bytes) throws IOException {
    Optional<Boolean> named = byName(name);
    if (named.isPresent()) {
      return named.get();
    }
    try (InputStream in = FileBytes.unpacked(bytes.get())) {
      String start = new String(in.readNBytes(SNIFFED_BYTES), UTF_8);
      return start.startsWith(AVRO_MAGIC) || JSON.matcher(start).matches();
    }
  }

  public static void read(Path file, Messages messages, Stretches stretches) throws IOException {
    if (isAvro(file)) {
      readAvro(file, messages);
      return;
    }
    try (InputStream in = FileBytes.open(file)) {
      new PlainLines(messages, stretches).read(in);
    }
  }

  /** Whether text that is no message could be the start of one, or of an Avro or gzip file. */
  static boolean mayBeCut(String text) {
    return text.length() < AVRO_MAGIC.length()
        || (text.startsWith("{")
            && StringUtils.countMatches(text, '{') > StringUtils.countMatches(text, '}'));
  }

  static boolean isAvro(Path file) throws IOException {
    return FileBytes.startsWith(file, AVRO_MAGIC);
  }

  private static void readAvro(Path file, Messages messages) throws IOException {
    try (InputStream in = FileBytes.open(file);
        DataFileStream<JsonNode> records =
            new DataFileStream<>(new BufferedInputStream(in), new AvroAsJson())) {
      AvroParts parts = new AvroParts(records.getSchema());
      long number = 0;
      while (readRecord(records, parts, number + 1, messages)) {
        number++;
      }
      requireWhole(file);
    } catch (AvroRuntimeException | IndexOutOfBoundsException | NoClassDefFoundError e) {
      throw new IOException(
          "it is a damaged Avro file, or uses a codec other than deflate, bzip2, snappy or"
              + " zstandard ("
              + VarveException.describe(e)
              + ")",
          e);
    }
  }

  /** Returns whether there was one. */
  private static boolean readRecord(
      DataFileStream<JsonNode> records, AvroParts parts, long number, Messages messages)
      throws IOException {
    try {
      if (!records.hasNext()) {
        return false;
      }
    } catch (OutOfMemoryError e) {
      // Avro makes room for a whole block at once, and only then tells its size.
      throw MessageLimits.tooLong().at(number);
    }
    boolean mayBeLarge = records.getBlockSize() > MessageLimits.LARGE_BYTES;
    if (mayBeLarge) {
      MessageLimits.ONE_LARGE_MESSAGE.lock();
    }
    try {
      MessageLimits.requireBytes(records.getBlockSize() / Math.max(1, records.getBlockCount()));
      messages.message(
          new Message(null, parts.of(records.next()), null, MessageLocation.line(number)));
      return true;
    } catch (MessageLimits.Exceeded e) {
      throw e.at(number);
    } finally {
      if (mayBeLarge) {
        MessageLimits.ONE_LARGE_MESSAGE.unlock();
      }
    }
  }

  /**
   * Avro takes a block that is cut short for the end. A whole file ends with its header's marker.
   */
  private static void requireWhole(Path file) throws IOException {
    if (FileBytes.isGzip(file)) {
      return;
    }
    try (DataFileReader<JsonNode> reader = new DataFileReader<>(file.toFile(), new AvroAsJson())) {
      long headerEnd = reader.previousSync();
      if (!Arrays.equals(marker(file, headerEnd), marker(file, Files.size(file)))) {
        throw new IOException("it is an Avro file that is cut short. Copy it again");
      }
    }
  }

  private static byte[] marker(Path file, long end) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(end - DataFileConstants.SYNC_SIZE);
      return in.readNBytes(DataFileConstants.SYNC_SIZE);
    }
  }
}

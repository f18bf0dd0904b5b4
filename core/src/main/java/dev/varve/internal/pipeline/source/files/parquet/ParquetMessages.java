package dev.varve.internal.pipeline.source.files.parquet;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.VarveException;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.message.AvroParts;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.internal.pipeline.source.files.FileBytes;
import dev.varve.internal.pipeline.source.files.FileRanges;
import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import dev.varve.internal.pipeline.source.files.messages.Messages;
import dev.varve.internal.pipeline.source.files.packing.Packing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file whose records are events, as Kafka Connect's S3 sink writes them. */
public final class ParquetMessages {
  public static final String MAGIC = "PAR1";

  private static final Set<String> AVRO_SCHEMA_KEYS = Set.of("parquet.avro.schema", "avro.schema");

  /** Debezium's name for a row, whose dates and times only the Avro schema tells from numbers. */
  private static final Pattern ROW_SCHEMA = Pattern.compile("(.+\\.){3}Value");

  private final SchemaNode schema;
  private final Messages messages;
  private final JsonRecords records;
  private final Function<JsonNode, @Nullable MessagePart> parts;
  private long number;

  private ParquetMessages(FileMetaData footer, Messages messages) throws IOException {
    this.schema = SchemaNode.of(footer.getSchema());
    this.messages = messages;
    Schema avro = avroSchema(footer, schema).orElse(null);
    this.records = decoding(() -> new JsonRecords(schema, avro != null));
    if (avro == null) {
      ConnectSchema own =
          ConnectSchema.of(JsonRecords.connectSchema(schema).put("name", schema.name()));
      this.parts = record -> new MessagePart(record, own);
    } else {
      this.parts = new AvroParts(avro)::of;
    }
  }

  /** Goes by the footer. A file that has none is left to the reader of tables, which says so. */
  public static boolean holdsEvents(FileRanges file) throws IOException {
    Optional<FileChannel> unpacked = unpacked(file);
    try (FileChannel copy = unpacked.orElse(null)) {
      return showsEvents(copy == null ? file : ranges(copy));
    }
  }

  public static void read(Path path, Messages messages) throws IOException {
    Optional<FileChannel> unpacked = unpacked(FileRanges.of(path));
    try (FileChannel file = unpacked.isPresent() ? unpacked.get() : FileChannel.open(path)) {
      FileRanges ranges = ranges(file);
      FileMetaData footer = ParquetFooter.read(ranges.size(), ranges);
      new ParquetMessages(footer, messages).read(file, footer);
    }
  }

  private void read(FileChannel file, FileMetaData footer) throws IOException {
    MessageType layout = decoding(schema::layout);
    MessageColumnIO columns = new ColumnIOFactory(footer.getCreated_by()).getColumnIO(layout);
    List<Chunk.Leaf> leaves = Chunk.Leaf.of(footer.getSchema());
    for (RowGroup group : footer.getRow_groups()) {
      if (group.getNum_rows() > 0) {
        RecordReader<JsonNode> reader =
            decoding(
                () ->
                    columns.getRecordReader(
                        new RowGroupPages(
                            layout.getColumns(),
                            Chunk.of(file, leaves, group),
                            group.getNum_rows()),
                        records));
        for (long i = 0; i < group.getNum_rows(); i++) {
          number++;
          handOn(decoding(reader::read));
        }
      }
    }
  }

  private void handOn(JsonNode record) {
    boolean large = records.recordBytes() > MessageLimits.LARGE_BYTES;
    if (large) {
      MessageLimits.ONE_LARGE_MESSAGE.lock();
    }
    try {
      messages.message(new Message(null, parts.apply(record), null, MessageLocation.line(number)));
    } finally {
      if (large) {
        MessageLimits.ONE_LARGE_MESSAGE.unlock();
      }
    }
  }

  /** Parquet's library meets damage with whatever exception comes first. */
  private <T> T decoding(Supplier<T> step) throws IOException {
    try {
      return step.get();
    } catch (MessageLimits.Exceeded e) {
      throw e.at(number);
    } catch (OutOfMemoryError e) {
      throw new IOException(
          "its pages do not fit in memory. Raise --memory, or write smaller ones", e);
    } catch (RuntimeException e) {
      throw new IOException(
          "it is damaged, or has a codec other than Snappy, gzip, zstd or raw LZ4 (%s). Write it again"
              .formatted(VarveException.describe(ExceptionUtils.getRootCause(e))),
          e);
    }
  }

  private static boolean showsEvents(FileRanges file) {
    try {
      FileMetaData footer = ParquetFooter.read(file.size(), file);
      SchemaNode schema = SchemaNode.of(footer.getSchema());
      return ROW_SCHEMA.matcher(schema.name()).matches()
          || schema.members().stream()
              .anyMatch(column -> MessageFile.isAddedByFlattening(column.name()))
          || EventDecoder.isEvent(SampleRecord.of(schema, footer));
    } catch (IOException e) {
      return false;
    }
  }

  /** A tool that rewrites a file may keep a schema that no longer fits it. */
  private static Optional<Schema> avroSchema(FileMetaData footer, SchemaNode own) {
    try {
      return requireNonNullElse(footer.getKey_value_metadata(), List.<KeyValue>of()).stream()
          .filter(entry -> AVRO_SCHEMA_KEYS.contains(entry.getKey()) && entry.isSetValue())
          .map(entry -> AvroParts.writersSchema(entry.getValue()))
          .filter(
              avro -> own.members().stream().allMatch(each -> avro.getField(each.name()) != null))
          .findFirst();
    } catch (AvroRuntimeException e) {
      return Optional.empty();
    }
  }

  /** A packed file's contents, in a file that is gone once it is closed. */
  private static Optional<FileChannel> unpacked(FileRanges file) throws IOException {
    try (InputStream start = file.read(0, Math.min(file.size(), Packing.TOLD_BY_BYTES))) {
      if (Packing.of(start.readAllBytes()).isEmpty()) {
        return Optional.empty();
      }
    }
    FileChannel copy =
        FileChannel.open(
            Files.createTempFile("varve", ".parquet"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    try (InputStream in = FileBytes.unpacked(file.fromStart())) {
      in.transferTo(Channels.newOutputStream(copy));
      return Optional.of(copy);
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }

  private static FileRanges ranges(FileChannel file) throws IOException {
    return new FileRanges(
        file.size(),
        (from, length) ->
            CloseShieldInputStream.wrap(Channels.newInputStream(file.position(from))));
  }
}

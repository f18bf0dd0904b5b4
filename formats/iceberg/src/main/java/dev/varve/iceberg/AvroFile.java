package dev.varve.iceberg;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/**
 * A manifest or manifest list as plain Avro. Iceberg's own reader fills in what entries inherit,
 * and its writer cannot put every entry back as it was.
 */
final class AvroFile {
  private AvroFile() {}

  static void forEach(byte[] file, Consumer<GenericRecord> action) throws IOException {
    try (DataFileStream<GenericRecord> records = open(file)) {
      records.forEach(action);
    }
  }

  /** The file with the same schema and header, after an edit to each record. */
  static byte[] edited(byte[] file, Consumer<GenericRecord> edit) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileStream<GenericRecord> records = open(file);
        DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      records.getMetaKeys().stream()
          .filter(key -> !DataFileWriter.isReservedMeta(key))
          .forEach(key -> writer.setMeta(key, records.getMeta(key)));
      writer.setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL));
      writer.create(records.getSchema(), out);
      for (GenericRecord record : records) {
        edit.accept(record);
        writer.append(record);
      }
    }
    return out.toByteArray();
  }

  private static DataFileStream<GenericRecord> open(byte[] file) throws IOException {
    return new DataFileStream<>(new ByteArrayInputStream(file), new GenericDatumReader<>());
  }
}

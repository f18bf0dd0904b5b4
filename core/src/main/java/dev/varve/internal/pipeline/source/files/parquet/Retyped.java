package dev.varve.internal.pipeline.source.files.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.base.util.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Copies of Parquet files that declare some columns as bytes, which DuckDB then leaves alone. */
final class Retyped {
  private static final int INT96_BYTES = 12;

  private Retyped() {}

  /** DuckDB would rewrite well-known binary in its own byte order, and knows only some shapes. */
  static Optional<Path> geometry(Path file, Scratch scratch) {
    return copy(
        file,
        scratch,
        column ->
            column.isSetLogicalType()
                && (column.getLogicalType().isSetGEOMETRY()
                    || column.getLogicalType().isSetGEOGRAPHY()),
        SchemaElement::unsetLogicalType);
  }

  /** An INT96 is encoded just as twelve bytes are. */
  static Optional<Path> int96(Path file, Scratch scratch) {
    return copy(
        file,
        scratch,
        column -> column.getType() == Type.INT96,
        column -> column.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(INT96_BYTES));
  }

  /** Empty if the file has no such column. */
  private static Optional<Path> copy(
      Path file, Scratch scratch, Predicate<SchemaElement> chosen, Consumer<SchemaElement> retype) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      FileHandle handle = new FileHandle.Local(file);
      if (ParquetFooter.schema(handle).stream().noneMatch(chosen)) {
        return Optional.empty();
      }
      FileMetaData footer = ParquetFooter.read(handle);
      footer.getSchema().stream().filter(chosen).forEach(retype);
      Util.writeFileMetaData(footer, bytes);
    } catch (IOException e) {
      // DuckDB meets the same damage, and names it.
      return Optional.empty();
    }
    Path copy = scratch.next(".parquet");
    // Readers find the footer from the end, so the old one may stay where it is.
    try (OutputStream out = Files.newOutputStream(copy, StandardOpenOption.CREATE_NEW)) {
      Files.copy(file, out);
      bytes.writeTo(out);
      out.write(
          ByteBuffer.allocate(Integer.BYTES)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putInt(bytes.size())
              .array());
      out.write("PAR1".getBytes(US_ASCII));
    } catch (IOException e) {
      throw Scratch.cannotWrite(copy, e);
    }
    return Optional.of(copy);
  }
}

package dev.varve.internal.pipeline.source.files.parquet;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ParquetFooter;
import dev.varve.internal.base.util.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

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
    FileMetaData footer;
    try {
      FileHandle handle = new FileHandle.Local(file);
      if (ParquetFooter.schema(handle).stream().noneMatch(chosen)) {
        return Optional.empty();
      }
      footer = ParquetFooter.read(handle);
      footer.getSchema().stream().filter(chosen).forEach(retype);
    } catch (IOException e) {
      // DuckDB meets the same damage, and names it.
      return Optional.empty();
    }
    Path copy = scratch.next(".parquet");
    // Readers find the footer from the end, so the old one may stay where it is.
    try (OutputStream out =
        new BufferedOutputStream(Files.newOutputStream(copy, StandardOpenOption.CREATE_NEW))) {
      Files.copy(file, out);
      ParquetFooter.write(footer, out);
    } catch (IOException e) {
      throw Scratch.cannotWrite(copy, e);
    }
    return Optional.of(copy);
  }
}

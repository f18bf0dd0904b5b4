package dev.varve.iceberg;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.LakeAccess;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Makes the handles through which DuckDB reads tables' files. Each uses its table's own {@code
 * FileIO}, which may have credentials for that table alone.
 */
record TableFiles(LakeAccess lake, Vectors vectors) {
  FileHandle handle(FileIO io, String location, long bytes) {
    Location place = Location.parse(location);
    if (place.isLocal()) {
      return new FileHandle.Local(place.path());
    }
    return lake.reads().remote(location, bytes, new Access(io, location, bytes));
  }

  private record Access(FileIO io, String location, long bytes) implements FileHandle.Access {
    /** A plain read asks the store for everything up to the file's end. */
    @Override
    public InputStream read(long from, long length) throws IOException {
      byte[] part = new byte[Math.toIntExact(length)];
      try (SeekableInputStream in = io.newInputFile(location, bytes).newStream()) {
        if (in instanceof RangeReadable ranges) {
          ranges.readFully(from, part);
        } else {
          in.seek(from);
          IOUtil.readFully(in, part, 0, part.length);
        }
      }
      return new ByteArrayInputStream(part);
    }

    @Override
    public OptionalLong size() {
      InputFile file = io.newInputFile(location);
      return file.exists() ? OptionalLong.of(file.getLength()) : OptionalLong.empty();
    }
  }
}

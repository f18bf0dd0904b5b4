package dev.varve.internal.pipeline.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.pipeline.source.files.packing.Packing;
import dev.varve.internal.pipeline.source.files.packing.Unpacking;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Opens a file's bytes, unpacked if they are packed. The file's name plays no part. */
public final class FileBytes {
  private FileBytes() {}

  public static InputStream open(Path file) throws IOException {
    return unpacked(Files.newInputStream(file));
  }

  /** Takes the stream over. */
  public static InputStream unpacked(InputStream bytes) throws IOException {
    PushbackInputStream in = new PushbackInputStream(bytes, Packing.TOLD_BY_BYTES);
    try {
      byte[] start = in.readNBytes(Packing.TOLD_BY_BYTES);
      in.unread(start);
      Packing packing = Packing.of(start).orElse(null);
      return packing == null ? in : new Unpacking(packing.label()).open(in, packing::unpack);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  public static boolean isPacked(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Packing.of(in.readNBytes(Packing.TOLD_BY_BYTES)).isPresent();
    }
  }

  public static boolean startsWith(Path file, String magic) throws IOException {
    try (InputStream in = open(file)) {
      return Arrays.equals(in.readNBytes(magic.length()), magic.getBytes(UTF_8));
    }
  }
}

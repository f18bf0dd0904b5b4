package dev.varve.internal.pipeline.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Opens a file's bytes, unpacked if they are gzip. The file's name plays no part. */
public final class FileBytes {
  /** Past this size, a file may not unpack to more than {@link #MAX_RATIO} times its bytes. */
  private static final long UNCHECKED_BYTES = 256L << 20;

  private static final long MAX_RATIO = 300;
  private static final int BUFFER = 1 << 16;

  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};

  private FileBytes() {}

  public static InputStream open(Path file) throws IOException {
    return unpacked(Files.newInputStream(file));
  }

  /** Takes the stream over. */
  public static InputStream unpacked(InputStream bytes) throws IOException {
    PushbackInputStream in = new PushbackInputStream(bytes, GZIP_MAGIC.length);
    try {
      byte[] start = in.readNBytes(GZIP_MAGIC.length);
      in.unread(start);
      if (!Arrays.equals(start, GZIP_MAGIC)) {
        return in;
      }
      BoundedInputStream packed = BoundedInputStream.builder().setInputStream(in).get();
      return limited(new GZIPInputStream(packed, BUFFER), packed);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  public static boolean isGzip(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Arrays.equals(in.readNBytes(GZIP_MAGIC.length), GZIP_MAGIC);
    }
  }

  public static boolean startsWith(Path file, String magic) throws IOException {
    try (InputStream in = open(file)) {
      return Arrays.equals(in.readNBytes(magic.length()), magic.getBytes(UTF_8));
    }
  }

  private static InputStream limited(InputStream unpacked, BoundedInputStream packed) {
    return new ProxyInputStream(unpacked) {
      private long count;

      @Override
      protected void afterRead(int bytes) throws IOException {
        count += bytes;
        if (count > UNCHECKED_BYTES && count > MAX_RATIO * packed.getCount()) {
          throw new IOException(
              "it unpacks to more than the limit of "
                  + MAX_RATIO
                  + " times its size. If that is right, unpack it first");
        }
      }
    };
  }
}

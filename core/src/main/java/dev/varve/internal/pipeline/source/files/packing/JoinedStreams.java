package dev.varve.internal.pipeline.source.files.packing;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Streams that are read as one, each opened only when the one before has ended. */
public abstract class JoinedStreams extends InputStream {
  private @Nullable InputStream part = InputStream.nullInputStream();

  /** Null after the last. Closing the parts is left to the subclass. */
  protected abstract @Nullable InputStream nextPart() throws IOException;

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int from, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    while (part != null) {
      int count = part.read(bytes, from, length);
      if (count > 0) {
        return count;
      }
      if (count < 0) {
        part = nextPart();
      }
    }
    return -1;
  }
}

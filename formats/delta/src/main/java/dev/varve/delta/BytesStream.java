package dev.varve.delta;

import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import java.nio.ByteBuffer;

/** A file in memory, as Kernel reads files. */
final class BytesStream extends SeekableInputStream {
  private final ByteBuffer bytes;

  BytesStream(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes);
  }

  @Override
  public int read() {
    return bytes.hasRemaining() ? Byte.toUnsignedInt(bytes.get()) : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    int count = Math.min(length, bytes.remaining());
    bytes.get(target, offset, count);
    return count == 0 && length > 0 ? -1 : count;
  }

  @Override
  public void readFully(byte[] target, int offset, int length) {
    bytes.get(target, offset, length);
  }

  @Override
  public long getPos() {
    return bytes.position();
  }

  @Override
  public void seek(long position) {
    bytes.position(Math.toIntExact(position));
  }
}

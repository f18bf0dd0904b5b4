package dev.varve.internal.pipeline.source.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;

/** A file's bytes, and the checksum of those that have been read. */
public final class HashedInput {
  private final MessageDigest digest;
  private final BoundedInputStream stream;

  public HashedInput(Path file) throws IOException {
    this(Files.newInputStream(file));
  }

  HashedInput(InputStream bytes) throws IOException {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
    stream =
        BoundedInputStream.builder().setInputStream(new DigestInputStream(bytes, digest)).get();
  }

  public InputStream stream() {
    return stream;
  }

  public long bytesRead() {
    return stream.getCount();
  }

  public String checksum() {
    try {
      return HexFormat.of().formatHex(((MessageDigest) digest.clone()).digest());
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads on until so many bytes have been read, or there are no more. */
  String checksumUpTo(long bytes) throws IOException {
    long left = bytes - bytesRead();
    byte[] buffer = new byte[(int) Math.min(left + 1, 1 << 16)];
    IOUtils.copyLarge(stream, OutputStream.nullOutputStream(), 0, left, buffer);
    return checksum();
  }
}

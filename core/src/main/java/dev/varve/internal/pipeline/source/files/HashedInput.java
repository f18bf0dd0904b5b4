package dev.varve.internal.pipeline.source.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.commons.io.input.BoundedInputStream;

/** A file's bytes, and the checksum of those that have been read. */
public final class HashedInput {
  private final MessageDigest digest;
  private final BoundedInputStream stream;

  public HashedInput(Path file) throws IOException {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
    stream =
        BoundedInputStream.builder()
            .setInputStream(new DigestInputStream(Files.newInputStream(file), digest))
            .get();
  }

  public InputStream stream() {
    return stream;
  }

  public long bytesRead() {
    return stream.getCount();
  }

  /** Can be asked once. */
  public String checksum() {
    return HexFormat.of().formatHex(digest.digest());
  }
}

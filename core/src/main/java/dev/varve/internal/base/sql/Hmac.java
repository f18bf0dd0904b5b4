package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * HMAC-SHA-256 (RFC 2104) for many short texts. The JDK's {@code Mac} hashes the key's two blocks
 * again for each, which doubles the work; this starts from their states.
 */
final class Hmac {
  private static final int BLOCK_BYTES = 64;
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(US_ASCII);

  private final MessageDigest inner;
  private final MessageDigest outer;

  Hmac(byte[] key) {
    byte[] block =
        Arrays.copyOf(key.length > BLOCK_BYTES ? sha256().digest(key) : key, BLOCK_BYTES);
    this.inner = after(block, 0x36);
    this.outer = after(block, 0x5c);
  }

  /** The hash's 64 digits, in ASCII. */
  byte[] inHex(String text) {
    byte[] hash = copy(outer).digest(copy(inner).digest(text.getBytes(UTF_8)));
    byte[] hex = new byte[2 * hash.length];
    for (int i = 0; i < hash.length; i++) {
      hex[2 * i] = DIGITS[(hash[i] >> 4) & 15];
      hex[2 * i + 1] = DIGITS[hash[i] & 15];
    }
    return hex;
  }

  private static MessageDigest after(byte[] block, int pad) {
    MessageDigest digest = sha256();
    for (byte each : block) {
      digest.update((byte) (each ^ pad));
    }
    return digest;
  }

  private static MessageDigest copy(MessageDigest digest) {
    try {
      return (MessageDigest) digest.clone();
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}

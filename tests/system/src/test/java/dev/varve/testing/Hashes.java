package dev.varve.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/** What a hashed column must hold, worked out apart from Varve. */
public final class Hashes {
  public static final String KEY = "the-key-of-these-tests";

  private Hashes() {}

  public static String of(String text) {
    return Hashing.hmacSha256(KEY.getBytes(UTF_8)).hashString(text, UTF_8).toString();
  }
}

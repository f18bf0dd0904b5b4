package dev.varve.engines;

import java.util.HexFormat;

/** Bytes that compare by value, unsigned. */
record Binary(String hex) implements Comparable<Binary> {
  static Binary of(byte[] bytes) {
    return new Binary(HexFormat.of().formatHex(bytes));
  }

  byte[] bytes() {
    return HexFormat.of().parseHex(hex);
  }

  @Override
  public int compareTo(Binary other) {
    return hex.compareTo(other.hex);
  }

  /** The text that DuckDB casts to these bytes. */
  @Override
  public String toString() {
    return hex.replaceAll("..", "\\\\x$0");
  }
}

package dev.varve.spark.entry;

import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Keeps the first few errors of all that a command prints. */
final class ErrorLines extends Writer {
  private static final int KEPT = 3;

  private final List<String> lines = new ArrayList<>();
  private final StringBuilder line = new StringBuilder();

  @Override
  public void write(char[] text, int offset, int length) {
    for (int i = offset; i < offset + length && lines.size() < KEPT; i++) {
      if (text[i] != '\n') {
        line.append(text[i]);
        continue;
      }
      String whole = line.toString().strip();
      line.setLength(0);
      if (whole.startsWith("error: ") || whole.startsWith("varve: ")) {
        lines.add(StringUtils.substringAfter(whole, ": "));
      }
    }
  }

  List<String> lines() {
    return List.copyOf(lines);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}

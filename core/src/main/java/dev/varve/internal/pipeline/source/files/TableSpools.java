package dev.varve.internal.pipeline.source.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Scratch files, one for each table, written without holding a handle for each. */
public final class TableSpools {
  private static final int BUFFERED_CHARACTERS = 4 << 20;

  private final Scratch scratch;
  private final Map<TableName, Path> files = new TreeMap<>();
  private final Map<TableName, StringBuilder> buffers = new HashMap<>();
  private long buffered;

  public TableSpools(Scratch scratch) {
    this.scratch = scratch;
  }

  public void append(TableName table, CharSequence text) {
    buffers.computeIfAbsent(table, name -> new StringBuilder()).append(text);
    buffered += text.length();
    if (buffered > BUFFERED_CHARACTERS) {
      flush();
    }
  }

  public Map<TableName, Path> finish() {
    flush();
    return files;
  }

  private void flush() {
    buffers.forEach(
        (table, text) -> {
          Path file = files.computeIfAbsent(table, name -> scratch.next(""));
          try {
            Files.write(
                file,
                escapeLoneSurrogates(text).getBytes(UTF_8),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
          } catch (IOException e) {
            throw Scratch.cannotWrite(file, e);
          }
        });
    buffers.clear();
    buffered = 0;
  }

  /**
   * They can only have come from JSON escapes. Encoding would silently turn them into question
   * marks.
   */
  private static String escapeLoneSurrogates(StringBuilder text) {
    if (text.codePoints().noneMatch(TableSpools::isSurrogate)) {
      return text.toString();
    }
    return text.codePoints()
        .mapToObj(c -> isSurrogate(c) ? "\\u%04x".formatted(c) : Character.toString(c))
        .collect(joining());
  }

  private static boolean isSurrogate(int codePoint) {
    return Character.getType(codePoint) == Character.SURROGATE;
  }
}

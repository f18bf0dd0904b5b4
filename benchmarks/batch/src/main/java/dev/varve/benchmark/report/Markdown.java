package dev.varve.benchmark.report;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** Pieces of Markdown. */
public final class Markdown {
  private Markdown() {}

  @FormatMethod
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  /** The first {@code textColumns} are aligned to the left, and the others to the right. */
  public static String table(int textColumns, List<String> header, List<List<String>> rows) {
    String rule = "|---".repeat(textColumns) + "|--:".repeat(header.size() - textColumns) + "|\n";
    return row(header) + rule + rows.stream().map(Markdown::row).collect(joining());
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}

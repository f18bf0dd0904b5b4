package dev.varve.benchmark.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The SQL resources, in which a statement ends with a semicolon and its line. */
public final class Scripts {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

  private Scripts() {}

  /** Each statement on one line, without comments, and with its placeholders filled in. */
  public static List<String> statements(String name, Map<String, String> values) {
    return Stream.of(text(name).replaceAll("(?m)^--.*", "").split(";\\R"))
        .map(sql -> sql.strip().replaceAll("\\s+", " "))
        .map(
            sql ->
                PLACEHOLDER
                    .matcher(sql)
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(
                                requireNonNull(values.get(found.group(1)), found.group()))))
        .toList();
  }

  private static String text(String name) {
    String resource = "/dev/varve/benchmark/" + name + ".sql";
    try (InputStream in = requireNonNull(Scripts.class.getResourceAsStream(resource), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

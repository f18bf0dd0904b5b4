package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CompileTimeConstant;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * SQL with named places, written {@code ${name}}. It is immutable, so one can be a constant.
 *
 * <pre>{@code
 * SqlTemplate.of("SELECT ${key} FROM ${rows} WHERE period > ${period}")
 *     .with("key", key)
 *     .with("rows", rows)
 *     .with("period", 3)
 *     .sql()
 * }</pre>
 */
public final class SqlTemplate implements SqlPart {
  private final String text;
  private final Map<String, SqlPart> parts;

  private SqlTemplate(String text, Map<String, SqlPart> parts) {
    this.text = text;
    this.parts = parts;
  }

  public static SqlTemplate of(@CompileTimeConstant String text) {
    return new SqlTemplate(text, Map.of());
  }

  /** A {@code .sql} file among the resources of a class's package, less its lines of comment. */
  public static SqlTemplate load(Class<?> neighbour, @CompileTimeConstant String file) {
    try (InputStream in = requireNonNull(neighbour.getResourceAsStream(file), file)) {
      return new SqlTemplate(
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .filter(line -> !line.isBlank() && !line.strip().startsWith("--"))
              .collect(joining("\n")),
          Map.of());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file, e);
    }
  }

  public SqlTemplate with(String name, SqlPart part) {
    if (!text.contains("${" + name + "}")) {
      throw new IllegalArgumentException("No ${" + name + "} in: " + text);
    }
    Map<String, SqlPart> more = new HashMap<>(parts);
    more.put(name, part);
    return new SqlTemplate(text, more);
  }

  public SqlTemplate with(String name, long number) {
    return with(name, Sql.number(number));
  }

  /** Every place must have its part by now. The parts are not searched for places of their own. */
  @Override
  public Sql sql() {
    Sql.Builder result = new Sql.Builder();
    int from = 0;
    for (int at = text.indexOf("${"); at >= 0; at = text.indexOf("${", from)) {
      result.constant(text.substring(from, at));
      from = text.indexOf('}', at) + 1;
      String name = text.substring(at + 2, from - 1);
      SqlPart part = parts.get(name);
      if (part == null) {
        throw new IllegalStateException("No part for ${" + name + "} in: " + text);
      }
      result.part(part);
    }
    result.constant(text.substring(from));
    return result.build();
  }
}

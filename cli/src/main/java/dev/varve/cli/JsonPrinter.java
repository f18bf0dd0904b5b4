package dev.varve.cli;

import dev.varve.internal.base.util.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One JSON object a line. Numbers keep all their digits. */
final class JsonPrinter implements RowPrinter {
  private final PrintWriter out;
  private List<Heading> headings = List.of();

  JsonPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void begin(List<Heading> columns) {
    headings = columns;
  }

  @Override
  public void row(List<@Nullable String> values) {
    StringJoiner object = new StringJoiner(",", "{", "}");
    for (int i = 0; i < values.size(); i++) {
      object.add(
          Json.write(headings.get(i).name()) + ":" + json(values.get(i), headings.get(i).kind()));
    }
    out.println(object);
  }

  private static String json(@Nullable String value, Kind kind) {
    if (value == null) {
      return "null";
    }
    boolean notFinite = kind == Kind.NUMBER && (value.endsWith("nan") || value.endsWith("inf"));
    return kind == Kind.TEXT || notFinite ? Json.write(value) : value;
  }
}

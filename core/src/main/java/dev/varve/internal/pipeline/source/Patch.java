package dev.varve.internal.pipeline.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.schema.Renames;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A partial update of a document, as the changelog stores it: a JSON list of steps. */
public final class Patch {
  private static final Pattern INDEX = Pattern.compile("0|[1-9]\\d{0,6}");

  private Patch() {}

  /** What a step does at its path. */
  public enum Action {
    @JsonProperty("SET")
    SET,
    @JsonProperty("REMOVE")
    REMOVE,
    @JsonProperty("TRUNCATE")
    TRUNCATE
  }

  /**
   * One step.
   *
   * @param path in the document
   * @param from where the new value is in the changelog's row, which gives it its type
   * @param size of a truncated array
   * @param dotted whether the source joined the path with dots, which a name may hold too
   * @param empty the JSON of a new value that is a struct without values, and so is not in the row
   */
  public record Step(
      @JsonProperty("action") Action action,
      @JsonProperty("path") List<String> path,
      @JsonProperty("from") List<String> from,
      @JsonProperty("size") @JsonInclude(JsonInclude.Include.NON_DEFAULT) int size,
      @JsonProperty("dotted") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean dotted,
      @JsonProperty("empty") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String empty) {
    public static Step set(List<String> path, List<String> from) {
      return new Step(Action.SET, path, from, 0, false, null);
    }

    public static Step remove(List<String> path) {
      return new Step(Action.REMOVE, path, List.of(), 0, false, null);
    }

    public static Step truncate(List<String> path, int size) {
      return new Step(Action.TRUNCATE, path, List.of(), size, false, null);
    }

    public Step at(List<String> otherPath, List<String> otherFrom) {
      return new Step(action, otherPath, otherFrom, size, dotted, empty);
    }

    public Step asDotted() {
      return new Step(action, path, from, size, true, empty);
    }

    public Step withEmpty(String json) {
      return new Step(action, path, from, size, dotted, json);
    }
  }

  /** A path under today's names. */
  public static List<String> renamed(List<String> path, Renames renames) {
    if (renames.names().isEmpty() || path.isEmpty()) {
      return path;
    }
    List<String> renamed = new ArrayList<>(List.of(renames.column(path.get(0))));
    StringBuilder parent = new StringBuilder(renamed.get(0));
    for (String segment : path.subList(1, path.size())) {
      if (isIndex(segment)) {
        renamed.add(segment);
      } else {
        String name = renames.member(parent.toString(), segment);
        renamed.add(name);
        parent.append('.').append(name);
      }
    }
    return renamed;
  }

  public static boolean isIndex(String segment) {
    return INDEX.matcher(segment).matches();
  }
}

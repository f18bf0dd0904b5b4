package dev.varve.internal.pipeline.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.regex.Pattern;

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
   */
  public record Step(
      @JsonProperty("action") Action action,
      @JsonProperty("path") List<String> path,
      @JsonProperty("from") List<String> from,
      @JsonProperty("size") @JsonInclude(JsonInclude.Include.NON_DEFAULT) int size) {
    public static Step set(List<String> path, List<String> from) {
      return new Step(Action.SET, path, from, 0);
    }

    public static Step remove(List<String> path) {
      return new Step(Action.REMOVE, path, List.of(), 0);
    }

    public static Step truncate(List<String> path, int size) {
      return new Step(Action.TRUNCATE, path, List.of(), size);
    }
  }

  public static boolean isIndex(String segment) {
    return INDEX.matcher(segment).matches();
  }
}

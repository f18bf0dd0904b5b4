package dev.varve.internal.pipeline.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;

/**
 * How a reject's raw text is to be read, so that it can be tried again.
 *
 * @param names of a row's fields
 * @param flagged whether a delimited row had no header, and its first field is the operation
 */
public record RawLayout(
    @JsonProperty("form") Form form,
    @JsonProperty("names") List<String> names,
    @JsonProperty("flagged") boolean flagged,
    @JsonProperty("delimiter") String delimiter)
    implements Serializable {
  public static final RawLayout EVENT = new RawLayout(Form.EVENT, List.of(), false, "");

  public static RawLayout json(List<String> names) {
    return new RawLayout(Form.JSON, names, false, "");
  }

  /** The kinds of raw text. */
  public enum Form {
    @JsonProperty("DELIMITED")
    DELIMITED,
    /** A JSON object, for a row of Parquet. */
    @JsonProperty("JSON")
    JSON,
    /** A line of an event file. */
    @JsonProperty("EVENT")
    EVENT
  }
}

package dev.varve.internal.pipeline.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.state.ledger.Headerless;
import dev.varve.internal.state.ledger.InputFields;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a reject's raw text is to be read, so that it can be tried again.
 *
 * @param names of a row's fields
 * @param flagged whether a delimited row had no header, and its first field is the operation
 * @param fields null unless the row has been in the changelog
 * @param headerless null unless the settings named its fields
 * @param isProtected whether privacy settings have acted on the text
 * @param outside whether {@code where} has stopped the row, so that the text has only its key
 * @param source that of the line from which a protected text was made, if it was in a file of rows
 */
public record RawLayout(
    @JsonProperty("form") Form form,
    @JsonProperty("names") List<String> names,
    @JsonProperty("flagged") boolean flagged,
    @JsonProperty("delimiter") String delimiter,
    @JsonProperty("fields") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable InputFields fields,
    @JsonProperty("headerless") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Headerless headerless,
    @JsonProperty("protected") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean isProtected,
    @JsonProperty("outside") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean outside,
    @JsonProperty("source") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RawLayout source)
    implements Serializable {
  public RawLayout(
      Form form,
      List<String> names,
      boolean flagged,
      String delimiter,
      @Nullable InputFields fields,
      @Nullable Headerless headerless) {
    this(form, names, flagged, delimiter, fields, headerless, false, false, null);
  }

  public RawLayout(Form form, List<String> names, boolean flagged, String delimiter) {
    this(form, names, flagged, delimiter, null, null);
  }

  public static RawLayout logged(InputFields fields) {
    return new RawLayout(
        Form.LOGGED,
        fields.names(),
        false,
        fields.delimiter().isEmpty() ? "," : fields.delimiter(),
        fields,
        null);
  }

  /** For text that privacy settings have made of a row in another layout. */
  public RawLayout protectedFrom(RawLayout given, boolean isOutside) {
    RawLayout line = given.isProtected ? given.source : form == Form.JSON ? given : null;
    return new RawLayout(
        form, names, flagged, delimiter, fields, headerless, true, isOutside, line);
  }

  /** Whether the rows came as events, even if they have been in the changelog since. */
  public boolean isOfEvents() {
    return form == Form.EVENT || (fields != null && fields.sparse());
  }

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
    EVENT,
    /**
     * A row that a rebuild took out of the changelog: its fields, and what it said of its change.
     */
    @JsonProperty("LOGGED")
    LOGGED
  }
}

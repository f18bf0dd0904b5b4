package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;

/**
 * How the fields of a file without a header were named.
 *
 * @param names of those after the operation, before-images included
 * @param mayEndInOldValues whether it was taken to lack before-images, although its last fields
 *     could be those
 */
public record Headerless(
    @JsonProperty("names") List<String> names,
    @JsonProperty("may_end_in_old_values") boolean mayEndInOldValues)
    implements Serializable {
  public Headerless {
    names = List.copyOf(names);
  }
}

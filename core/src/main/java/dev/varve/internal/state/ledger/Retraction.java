package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;

/** A batch's decision that some parts of earlier input no longer count, or count again. */
public record Retraction(
    @JsonProperty("action") Action action, @JsonProperty("parts") List<InputPart> parts)
    implements Serializable {

  public Retraction {
    parts = List.copyOf(parts);
  }

  /** What becomes of the parts. */
  public enum Action {
    /** A person has taken them back. */
    @JsonProperty("RETRACT")
    RETRACT,
    /** A person lets them count again. */
    @JsonProperty("UNDO")
    UNDO,
    /** They were read from a file that was not yet whole, and never count again. */
    @JsonProperty("SUPERSEDE")
    SUPERSEDE
  }
}

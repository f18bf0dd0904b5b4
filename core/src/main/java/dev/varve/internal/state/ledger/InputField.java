package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import java.io.Serializable;

/**
 * One field of an input, as it came and before the table's column had any say in its type.
 *
 * @param type for {@link Form#TEXT} it is string
 */
public record InputField(
    @JsonProperty("name") String name,
    @JsonProperty("type") Type type,
    @JsonProperty("form") Form form)
    implements Serializable {

  /** How the values came. */
  public enum Form {
    /** As values of the type. */
    @JsonProperty("TYPED")
    TYPED,
    /** As text of the type, whose spelling matters if the column ever becomes text. */
    @JsonProperty("SPELT")
    SPELT,
    /** As text from which a type is inferred, as in CSV. */
    @JsonProperty("TEXT")
    TEXT,
    /** With several types, which only their text can still tell apart. */
    @JsonProperty("MIXED")
    MIXED
  }

  /** A field that stands for the values of both. */
  public InputField plus(InputField other) {
    if (other.type == Scalar.UNKNOWN || (type.equals(other.type) && form == other.form)) {
      return this;
    }
    if (type == Scalar.UNKNOWN) {
      return new InputField(name, other.type, other.form);
    }
    if (form == Form.TEXT || other.form == Form.TEXT) {
      return new InputField(name, Scalar.STRING, Form.TEXT);
    }
    Type wider = Widening.orText(type, other.type);
    if (wider.isNested()) {
      return new InputField(name, wider, Form.TYPED);
    }
    return new InputField(
        name, wider, agreesWith(other) && form != Form.MIXED ? Form.SPELT : Form.MIXED);
  }

  /** Whether {@link #plus} forgets nothing that could decide the column's type. */
  boolean agreesWith(InputField other) {
    return type == Scalar.UNKNOWN
        || other.type == Scalar.UNKNOWN
        || (!Widening.conflict(type, other.type)
            && (form == Form.TEXT) == (other.form == Form.TEXT)
            && (form == Form.MIXED) == (other.form == Form.MIXED));
  }
}

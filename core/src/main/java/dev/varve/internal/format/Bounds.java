package dev.varve.internal.format;

import dev.varve.internal.base.schema.Type;
import java.io.Serializable;

/** An inclusive range of a column's values, as {@link Long} or {@link String}. */
public record Bounds(String column, Serializable lower, Serializable upper)
    implements Serializable {
  /** A column that is about to change its type has no statistics to go by. */
  public boolean fits(Type stored) {
    return lower instanceof String
        ? stored == Type.Scalar.STRING
        : stored == Type.Scalar.LONG || stored == Type.Scalar.INT;
  }
}

package dev.varve.internal.format;

import dev.varve.internal.base.sql.Sql;
import java.io.Serializable;

/** A column that a format keeps for itself, such as a row's id, and that moves with the row. */
public record HiddenField(StoredField field, Inherited inherited) implements Serializable {

  /** SQL over {@code pos} for the value in a file that does not store one. */
  public interface Inherited extends Serializable {
    Sql in(DataFile file);
  }
}

package dev.varve.internal.format;

import java.io.Serializable;

/** A column that a format keeps for itself, such as a row's id, and that moves with the row. */
public record HiddenField(StoredField field, Inherited inherited) {

  /** SQL over {@code pos} for the value in a file that does not store one. */
  public interface Inherited extends Serializable {
    String in(DataFile file);
  }
}

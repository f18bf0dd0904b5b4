package dev.varve.internal.base.sql;

import java.io.Serializable;
import java.util.function.UnaryOperator;

/** Makes SQL from SQL, here or in a task. */
public interface Rewrite extends UnaryOperator<String>, Serializable {
  Rewrite NONE = sql -> sql;
}

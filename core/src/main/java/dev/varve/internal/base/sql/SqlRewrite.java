package dev.varve.internal.base.sql;

import java.io.Serializable;
import java.util.function.UnaryOperator;

/** Makes SQL from SQL, here or in a task. */
public interface SqlRewrite extends UnaryOperator<Sql>, Serializable {
  SqlRewrite NONE = sql -> sql;
}

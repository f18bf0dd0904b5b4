package dev.varve.internal.base.sql;

/** Something that can stand in a statement, such as a type, a key's columns or a relation. */
public interface SqlPart {
  Sql sql();
}

package dev.varve.internal.base.schema;

import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;

/**
 * The text of a value of which a hash is taken. It does not depend on the width of the column, so
 * that a value has one hash in every table and at all times.
 */
public final class HashedText {
  private HashedText() {}

  public static Sql of(Sql value, Type type) {
    Sql text = Conversion.toText(value, type);
    if (type instanceof Type.Decimal || type == Scalar.FLOAT || type == Scalar.DOUBLE) {
      return ofNumber(text);
    }
    if (type == Scalar.TIMESTAMP) {
      return Sql.of("regexp_replace(%s, ' 00:00:00$', '')", text);
    }
    return type.isNested() ? WrittenJson.withoutNullMembers(text) : text;
  }

  /** Takes a number's text, and leaves out the zeros that end its fraction. */
  public static Sql ofNumber(Sql text) {
    return Sql.of(
        "CASE WHEN contains(%1$s, '.') AND NOT contains(lower(%1$s), 'e') THEN rtrim(rtrim(%1$s,"
            + " '0'), '.') ELSE %1$s END",
        text);
  }
}

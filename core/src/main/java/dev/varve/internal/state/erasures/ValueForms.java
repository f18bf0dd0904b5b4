package dev.varve.internal.state.erasures;

import dev.varve.internal.base.schema.HashedText;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import java.time.ZoneOffset;
import java.util.List;

/**
 * SQL for the texts under which an erased value is hashed. The tables that have a column may each
 * give it another type, so a value is recorded in one form for each type that can hold it.
 */
public final class ValueForms {
  private static final List<Type> TYPES =
      List.of(
          Scalar.STRING,
          new Type.Decimal(Type.Decimal.MAX_PRECISION, 0),
          new Type.Decimal(Type.Decimal.MAX_PRECISION, Type.Decimal.MAX_PRECISION / 2),
          Scalar.FLOAT,
          Scalar.DOUBLE,
          Scalar.BOOLEAN,
          Scalar.DATE,
          Scalar.TIME,
          Scalar.TIMESTAMP,
          Scalar.TIMESTAMPTZ,
          Scalar.BINARY);

  private ValueForms() {}

  /** A list of all the forms of a text that a user gave. */
  public static Sql all(Sql text) {
    TimeText times = new TimeText(ZoneOffset.UTC, null);
    return Sql.of("[%s]", Sql.list(TYPES, type -> of(TextValues.parse(text, type, times), type)));
  }

  /** A float is no exact number: two long ids can round to the same one. */
  static Sql of(Sql value, Type type) {
    String kind =
        switch (type.kind()) {
          case "int", "long", "decimal" -> "number";
          case "unknown", "struct", "list", "map" -> "string";
          default -> type.kind();
        };
    return Sql.of("(%s || %s)", Sql.literal(kind + ":"), HashedText.of(value, type));
  }

  public static Sql ofText(Sql text) {
    return of(text, Scalar.STRING);
  }
}

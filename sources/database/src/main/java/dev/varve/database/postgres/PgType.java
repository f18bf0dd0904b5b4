package dev.varve.database.postgres;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import java.util.Optional;
import org.postgresql.core.Oid;

/**
 * A column's type, as far as it matters to the lake. {@link TextRows} reads it from a copy, and
 * {@link PgValues} from the log; they must agree.
 *
 * @param kind of the value, or of an array's elements
 * @param precision with {@code scale}, of a numeric; 0 where only the values can tell
 */
record PgType(Kind kind, boolean array, int precision, int scale) {
  /** Whatever is not listed is text, as PostgreSQL writes it. */
  enum Kind {
    BOOLEAN(Scalar.BOOLEAN),
    INT(Scalar.INT),
    LONG(Scalar.LONG),
    FLOAT(Scalar.FLOAT),
    DOUBLE(Scalar.DOUBLE),
    NUMERIC(Scalar.UNKNOWN),
    MONEY(new Type.Decimal(19, 2)),
    DATE(Scalar.DATE),
    TIMESTAMP(Scalar.TIMESTAMP),
    TIMESTAMPTZ(Scalar.TIMESTAMPTZ),
    BYTES(Scalar.BINARY),
    TIMETZ(Scalar.STRING),
    TEXT(Scalar.STRING);

    @SuppressWarnings("ImmutableEnumChecker") // Types are values.
    private final Type type;

    Kind(Type type) {
      this.type = type;
    }
  }

  static PgType of(long oid, boolean array, int precision, int scale) {
    Kind kind =
        switch ((int) oid) {
          case Oid.BOOL, Oid.BOOL_ARRAY -> Kind.BOOLEAN;
          case Oid.INT2, Oid.INT4, Oid.INT2_ARRAY, Oid.INT4_ARRAY -> Kind.INT;
          case Oid.INT8, Oid.OID, Oid.INT8_ARRAY, Oid.OID_ARRAY -> Kind.LONG;
          case Oid.FLOAT4, Oid.FLOAT4_ARRAY -> Kind.FLOAT;
          case Oid.FLOAT8, Oid.FLOAT8_ARRAY -> Kind.DOUBLE;
          case Oid.NUMERIC, Oid.NUMERIC_ARRAY -> Kind.NUMERIC;
          case Oid.MONEY -> Kind.MONEY;
          case Oid.DATE, Oid.DATE_ARRAY -> Kind.DATE;
          case Oid.TIMESTAMP, Oid.TIMESTAMP_ARRAY -> Kind.TIMESTAMP;
          case Oid.TIMESTAMPTZ, Oid.TIMESTAMPTZ_ARRAY -> Kind.TIMESTAMPTZ;
          case Oid.BYTEA, Oid.BYTEA_ARRAY -> Kind.BYTES;
          case Oid.TIMETZ -> Kind.TIMETZ;
          default -> Kind.TEXT;
        };
    boolean declared = kind == Kind.NUMERIC && Type.Decimal.exists(precision, scale);
    // The elements of an array of boxes are not separated by commas.
    return new PgType(
        kind, array && oid != Oid.BOX_ARRAY, declared ? precision : 0, declared ? scale : 0);
  }

  /** Of the value, or of an array's elements. Unknown where only the values can tell. */
  Type element() {
    return precision > 0 ? new Type.Decimal(precision, scale) : kind.type;
  }

  /** SQL for the column in a copy. Debezium gives a time with a zone only in UTC. */
  Sql selected(Sql column) {
    return kind == Kind.TIMETZ ? Sql.of("%s AT TIME ZONE 'UTC'", column) : column;
  }

  /**
   * A pattern for the texts that no column of the lake's type can hold: NaN and infinity among
   * exact numbers, and arrays with several dimensions or another lower bound. They stay text.
   */
  Optional<String> misfits() {
    String special = kind == Kind.NUMERIC ? "NaN|Infinity" : "";
    return Optional.of(array ? "^\\[|^\\{\\{" + (special.isEmpty() ? "" : "|" + special) : special)
        .filter(pattern -> !pattern.isEmpty());
  }
}

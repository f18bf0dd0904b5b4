package dev.varve.internal.command.init.definitions;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The type to declare for a column of a database. A declared type rejects rows that it cannot hold,
 * so where databases disagree the widest wins, and what is in doubt is left to inference.
 */
final class SourceTypes {
  private static final Pattern SIZE = Pattern.compile("\\( *(\\d{1,9}) *(?:, *(\\d{1,9}) *)?\\)");
  private static final Pattern TEXT =
      Pattern.compile(
          "n?(var)?char(acter|2)?|national|bpchar|w?string|(tiny|medium|long|n|ci)?text|n?clob"
              + "|enum|set|uuid|uniqueidentifier|jsonb?|xml|time|timetz|interval|inet|cidr"
              + "|(var)?binary|bytea|bytes|(tiny|medium|long)?blob|raw|image|rowversion"
              + "|long|xmltype|u?rowid|sysname|hierarchyid|sql_variant|geometry|geography|macaddr|varbit|tsvector");
  private static final Pattern NANOSECONDS =
      Pattern.compile("datetime(2|offset)|(datetime2|datetimeoffset|timestamp) *\\( *[7-9] *\\).*");
  private static final Pattern NUMBER =
      Pattern.compile("(number|numeric|decimal|integer|int|smallint)( *\\( *\\* *, *0 *\\))?");

  private SourceTypes() {}

  /** Takes a type as SQL or Glue spells it, such as {@code numeric(12, 2)}. */
  static Type of(String spelling) {
    String type = plain(spelling);
    String word = type.split("[ (<\\[]", -1)[0];
    if (type.endsWith("]") || TEXT.matcher(word).matches()) {
      return Scalar.STRING;
    }
    boolean unsigned = type.contains("unsigned");
    return switch (word) {
      case "tinyint", "smallint", "mediumint", "smallserial", "int2", "year" -> Scalar.INT;
      case "int", "integer", "int4" -> unsigned ? Scalar.LONG : Scalar.INT;
      case "bigint", "int8", "serial", "bigserial" ->
          unsigned ? new Type.Decimal(20, 0) : Scalar.LONG;
      case "decimal", "dec", "numeric", "number" -> exact(SIZE.matcher(type));
      case "real", "float4", "binary_float" -> Scalar.FLOAT;
      case "float", "float8", "double", "binary_double" -> Scalar.DOUBLE;
      case "boolean", "bool" -> Scalar.BOOLEAN;
      case "date" -> Scalar.DATE;
      case "timestamptz", "datetimeoffset" -> Scalar.TIMESTAMPTZ;
      case "timestamp", "datetime", "datetime2", "smalldatetime" ->
          type.matches(".*with (local )?time zone") ? Scalar.TIMESTAMPTZ : Scalar.TIMESTAMP;
      default -> Scalar.UNKNOWN;
    };
  }

  /** Oracle's DATE has a time of day, and its INTEGER 38 digits. */
  static Type ofOracle(String spelling) {
    Type type = of(spelling);
    if (type == Scalar.INT || type == Scalar.FLOAT) {
      return Scalar.UNKNOWN;
    }
    return type == Scalar.DATE ? Scalar.TIMESTAMP : type;
  }

  /** SQL Server's timestamp is a counter. */
  static Type ofSqlServer(String spelling) {
    return switch (plain(spelling)) {
      case "timestamp" -> Scalar.STRING;
      case "bit" -> Scalar.BOOLEAN;
      case "money", "smallmoney" -> new Type.Decimal(19, 4);
      default -> of(spelling);
    };
  }

  /**
   * The type of a column that is part of the key. Inference would take 7.0000000000 for text, and a
   * timestamp would cut digits that tell keys apart.
   */
  static Type ofKey(String spelling, Type usual) {
    if (NANOSECONDS.matcher(plain(spelling)).matches()) {
      return Scalar.STRING;
    }
    return usual == Scalar.UNKNOWN && NUMBER.matcher(plain(spelling)).matches()
        ? Definition.WHOLE_NUMBER
        : usual;
  }

  private static String plain(String spelling) {
    return Names.fold(spelling).replace("\"", "").strip();
  }

  /** DMS counts its integers' sizes in bytes. */
  static Type ofDms(String word, int precision, int scale) {
    return switch (Names.fold(word)) {
      case "int1", "uint1", "uint2" -> Scalar.INT;
      case "uint4" -> Scalar.LONG;
      case "uint8" -> new Type.Decimal(20, 0);
      case "real4" -> Scalar.FLOAT;
      case "real8" -> Scalar.DOUBLE;
      case "numeric" -> exact(precision, scale);
      default -> of(word);
    };
  }

  private static Type exact(Matcher size) {
    return size.find()
        ? exact(
            Integer.parseInt(size.group(1)),
            Integer.parseInt(requireNonNullElse(size.group(2), "0")))
        : Scalar.UNKNOWN;
  }

  private static Type exact(int precision, int scale) {
    if (precision < 1 || scale < 0 || scale > precision) {
      return Scalar.UNKNOWN;
    }
    return scale == 0 && precision <= 18
        ? Scalar.LONG
        : Type.Decimal.holding(precision - scale, scale).orElse(Scalar.STRING);
  }
}

package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.errorprone.annotations.CompileTimeConstant;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlPart;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** A type that lake tables can hold. */
public sealed interface Type extends SqlPart, Serializable {
  /** The type in DuckDB's words. */
  @Override
  Sql sql();

  /** The type as settings and messages spell it. */
  @JsonValue
  String spelling();

  /** One word for the type, fit for a column's name. */
  String kind();

  default boolean isNested() {
    return !(this instanceof Scalar || this instanceof Decimal);
  }

  /** The type that a table has for this one: text wherever it is not known yet. */
  default Type stored() {
    return replace(Scalar.UNKNOWN, Scalar.STRING);
  }

  /** This type with one flat type in the place of another, at any depth. */
  default Type replace(Type from, Type to) {
    if (this instanceof Struct struct) {
      return new Struct(
          struct.fields().stream()
              .map(field -> new Field(field.name(), field.type().replace(from, to)))
              .toList());
    }
    if (this instanceof ListOf list) {
      return new ListOf(list.element().replace(from, to));
    }
    if (this instanceof MapOf map) {
      return new MapOf(map.key().replace(from, to), map.value().replace(from, to));
    }
    return equals(from) ? to : this;
  }

  @JsonCreator
  static Type parse(String spelling) {
    return TypeParser.declared(spelling);
  }

  /** A type without parameters. */
  enum Scalar implements Type {
    /** Only NULLs so far. Stored as text until a value shows the real type. */
    UNKNOWN("unknown", "VARCHAR"),
    BOOLEAN("boolean", "BOOLEAN"),
    INT("int", "INTEGER"),
    LONG("long", "BIGINT"),
    FLOAT("float", "FLOAT"),
    DOUBLE("double", "DOUBLE"),
    DATE("date", "DATE"),
    TIME("time", "TIME"),
    TIMESTAMP("timestamp", "TIMESTAMP"),
    TIMESTAMPTZ("timestamptz", "TIMESTAMPTZ"),
    STRING("string", "VARCHAR"),
    BINARY("binary", "BLOB");

    private final String spelling;
    @CompileTimeConstant private final String sql;

    Scalar(String spelling, @CompileTimeConstant String sql) {
      this.spelling = spelling;
      this.sql = sql;
    }

    @Override
    public Sql sql() {
      return Sql.of(sql);
    }

    @JsonValue
    @Override
    public String spelling() {
      return spelling;
    }

    @Override
    public String kind() {
      return spelling();
    }
  }

  /** An exact number. */
  record Decimal(int precision, int scale) implements Type {
    public static final int MAX_PRECISION = 38;

    public Decimal {
      if (!exists(precision, scale)) {
        throw new IllegalArgumentException("a decimal has 1 to 38 digits, and no greater scale");
      }
    }

    /** Whether tables can hold such a decimal. Databases have others too. */
    public static boolean exists(int precision, int scale) {
      return precision > 0 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision;
    }

    /** The decimal with room for these digits, if there is one. */
    public static Optional<Type> holding(int wholeDigits, int scale) {
      return wholeDigits + scale > MAX_PRECISION
          ? Optional.empty()
          : Optional.of(new Decimal(Math.max(1, wholeDigits + scale), scale));
    }

    public int wholeDigits() {
      return precision - scale;
    }

    @Override
    public Sql sql() {
      return Sql.of("decimal(%s,%s)", Sql.number(precision), Sql.number(scale));
    }

    @Override
    public String spelling() {
      return "decimal(" + precision + "," + scale + ")";
    }

    @Override
    public String kind() {
      return "decimal";
    }
  }

  /** Named fields, which match in any letter case. */
  record Struct(List<Field> fields) implements Type {
    public Struct {
      fields = List.copyOf(fields);
    }

    public Optional<Field> field(String name) {
      return fields.stream().filter(field -> Names.same(field.name(), name)).findFirst();
    }

    @Override
    public Sql sql() {
      return Sql.of(
          "STRUCT(%s)", Sql.list(fields, f -> Sql.of("%s %s", identifier(f.name()), f.type())));
    }

    @Override
    public String spelling() {
      return fields.stream()
          .map(f -> identifier(f.name()).text() + " " + f.type().spelling())
          .collect(joining(", ", "struct(", ")"));
    }

    @Override
    public String kind() {
      return "struct";
    }
  }

  /** A list of one type. */
  record ListOf(Type element) implements Type {
    @Override
    public Sql sql() {
      return Sql.of("%s[]", element);
    }

    @Override
    public String spelling() {
      return element.spelling() + "[]";
    }

    @Override
    public String kind() {
      return "list";
    }
  }

  /** A map from one type to another. */
  record MapOf(Type key, Type value) implements Type {
    public static final Type OF_TEXT = new MapOf(Scalar.STRING, Scalar.STRING);

    @Override
    public Sql sql() {
      return Sql.of("MAP(%s, %s)", key, value);
    }

    @Override
    public String spelling() {
      return "map(" + key.spelling() + ", " + value.spelling() + ")";
    }

    @Override
    public String kind() {
      return "map";
    }
  }
}

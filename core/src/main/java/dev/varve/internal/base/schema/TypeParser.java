package dev.varve.internal.base.schema;

import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a type as a user declares it, or as DuckDB describes a file's column. */
public final class TypeParser {
  /** The deepest nesting of structs, lists and maps. */
  public static final int MAX_DEPTH = 32;

  private static final Pattern WORDS = Pattern.compile("\\s*(\"NULL\"|[A-Za-z][A-Za-z0-9_ ]*)");
  private static final Pattern NAME =
      Pattern.compile("\\s*(?:\"((?:[^\"]|\"\")*+)\"|([^\\s\",()]+))");
  private static final Pattern SIZE =
      Pattern.compile("\\s*\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
  private static final Pattern BRACKETS = Pattern.compile("\\s*\\[\\d*]");
  private static final Map<String, Type> BY_NAME = namedTypes();

  private final String text;
  private final Map<String, Type> overrides;
  private int position;

  private TypeParser(String text, Map<String, Type> overrides) {
    this.text = text;
    this.overrides = overrides;
  }

  /** Throws {@link IllegalArgumentException}, with a reason fit for users, on anything else. */
  public static Type declared(String text) {
    return new TypeParser(text, Map.of()).whole();
  }

  /**
   * The lake type for a DuckDB type. A time of day becomes text, since Spark cannot open a table
   * that has one; so do nanoseconds, unless they are all zero.
   */
  public static Type ofDuckDb(String text, boolean usesNanoseconds) {
    return new TypeParser(
            text,
            Map.of(
                "time", Scalar.STRING,
                "timestamp_ns", usesNanoseconds ? Scalar.STRING : Scalar.TIMESTAMP,
                "timestamptz_ns", usesNanoseconds ? Scalar.STRING : Scalar.TIMESTAMPTZ))
        .whole();
  }

  private Type whole() {
    Type type = type(0);
    if (!text.substring(position).isBlank()) {
      throw invalid();
    }
    return type;
  }

  private Type type(int depth) {
    String word = Names.fold(take(WORDS).orElseThrow(this::invalid).group(1).strip());
    checkDepth(depth);
    Type type =
        switch (word) {
          case "struct" -> struct(depth);
          case "map" -> map(depth);
          case "decimal", "numeric" -> decimal(take(SIZE).orElseThrow(this::invalid));
          default -> named(word);
        };
    for (int lists = 1; take(BRACKETS).isPresent(); lists++) {
      checkDepth(depth + lists);
      type = new Type.ListOf(known(type));
    }
    return depth == 0 ? type : known(type);
  }

  private Type named(String word) {
    Type type = overrides.getOrDefault(word, BY_NAME.get(word));
    if (type == null) {
      throw new IllegalArgumentException(
          "'" + word + "' is not a type." + Names.suggestion(word, BY_NAME.keySet()));
    }
    take(SIZE);
    return type;
  }

  private static Type decimal(Matcher size) {
    int scale = size.group(2) == null ? 0 : Integer.parseInt(size.group(2));
    return new Type.Decimal(Integer.parseInt(size.group(1)), scale);
  }

  private Type struct(int depth) {
    List<Field> fields = new ArrayList<>();
    expect('(');
    do {
      Matcher name = take(NAME).orElseThrow(this::invalid);
      String spelt = name.group(1) == null ? name.group(2) : name.group(1).replace("\"\"", "\"");
      fields.add(new Field(spelt, type(depth + 1)));
    } while (skip(','));
    expect(')');
    return new Type.Struct(fields);
  }

  private Type map(int depth) {
    expect('(');
    Type key = type(depth + 1);
    expect(',');
    Type value = type(depth + 1);
    expect(')');
    return new Type.MapOf(key, value);
  }

  /** A file's nested field that has no type will never get one. */
  private Type known(Type type) {
    return type == Scalar.UNKNOWN && !overrides.isEmpty() ? Scalar.STRING : type;
  }

  private static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "it nests deeper than the limit of " + MAX_DEPTH + " levels");
    }
  }

  private Optional<Matcher> take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(position, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    position = matcher.end();
    return Optional.of(matcher);
  }

  private boolean skip(char symbol) {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    boolean found = position < text.length() && text.charAt(position) == symbol;
    position += found ? 1 : 0;
    return found;
  }

  private void expect(char symbol) {
    if (!skip(symbol)) {
      throw invalid();
    }
  }

  private IllegalArgumentException invalid() {
    return new IllegalArgumentException(
        "'"
            + text
            + "' is not a type. Write one such as long, string or \"decimal(12,2)\", with quotes"
            + " where it holds a comma.");
  }

  private static Map<String, Type> namedTypes() {
    Map<String, Type> types = new LinkedHashMap<>();
    BiConsumer<Type, String> alias =
        (type, names) -> Stream.of(names.split("\\|", -1)).forEach(name -> types.put(name, type));
    Stream.of(Scalar.values()).forEach(type -> types.put(type.spelling(), type));
    alias.accept(Scalar.UNKNOWN, "\"null\"");
    alias.accept(Scalar.BOOLEAN, "bool");
    alias.accept(Scalar.INT, "integer|smallint|tinyint|usmallint|utinyint");
    alias.accept(Scalar.LONG, "bigint|uinteger");
    alias.accept(new Type.Decimal(20, 0), "ubigint");
    alias.accept(Scalar.FLOAT, "real");
    alias.accept(Scalar.DOUBLE, "double precision");
    alias.accept(Scalar.TIMESTAMP, "datetime|timestamp_s|timestamp_ms");
    alias.accept(Scalar.TIMESTAMPTZ, "timestamp with time zone");
    alias.accept(Scalar.BINARY, "blob|bytea");
    // Iceberg's readers order UUIDs unlike Parquet's statistics, and lose rows to filters.
    alias.accept(Scalar.STRING, "text|varchar|char|uuid|json|interval|time_ns|time with time zone");
    return types;
  }
}

package dev.varve.internal.base.sql;

import com.google.errorprone.annotations.CompileTimeConstant;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A piece of SQL: an expression, a name, a query or a statement.
 *
 * <p>It is made only of constants in the source, and of other pieces. Text that is known only at
 * run time enters as an {@link #identifier} or a {@link #literal}, and Error Prone refuses anything
 * else. A piece also carries the {@link Input}s that it reads, so a statement has those of all its
 * parts.
 *
 * <pre>{@code
 * Sql.of("SELECT count(*) FROM %s WHERE name = %s", table, literal(name))
 * }</pre>
 *
 * Longer SQL, whose parts deserve names, is a {@link SqlTemplate}.
 */
public final class Sql implements SqlPart, Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern GLOB_CHARACTER = Pattern.compile("[*?\\[]");

  public static final Sql EMPTY = new Sql("");
  public static final Sql NULL = new Sql("NULL");
  public static final Sql TRUE = new Sql("true");
  public static final Sql FALSE = new Sql("false");

  private final String text;

  @SuppressWarnings("serial") // SQL that reads files is made in the session that runs it.
  private final List<Input> inputs;

  private final List<ColumnClaim> claims;

  /** Files that must be brought to this machine before SQL that names them can run. */
  public interface Input {}

  private Sql(String text) {
    this(text, List.of(), List.of());
  }

  private Sql(String text, List<Input> inputs, List<ColumnClaim> claims) {
    this.text = text;
    this.inputs = inputs;
    this.claims = claims;
  }

  /** A constant, exactly as it is written. */
  public static Sql of(@CompileTimeConstant String constant) {
    return new Sql(constant);
  }

  /** A constant with a part for each {@code %s} or {@code %1$s}. A percent sign is {@code %%}. */
  public static Sql of(@CompileTimeConstant String format, SqlPart... parts) {
    Builder result = new Builder();
    boolean[] used = new boolean[parts.length];
    int next = 0;
    int from = 0;
    for (int at = format.indexOf('%'); at >= 0; at = format.indexOf('%', from)) {
      result.constant(format.substring(from, at));
      if (format.startsWith("%%", at)) {
        result.constant("%");
        from = at + 2;
        continue;
      }
      from = format.indexOf('s', at) + 1;
      String position = format.substring(at + 1, Math.max(at + 1, from - 1));
      int index = position.isEmpty() ? next++ : position.charAt(0) - '1';
      if (from == 0
          || !(position.isEmpty() || (position.length() == 2 && position.endsWith("$")))
          || index < 0
          || index >= parts.length) {
        throw new IllegalArgumentException("No part for the % at " + at + " in: " + format);
      }
      used[index] = true;
      result.part(parts[index]);
    }
    for (boolean wasUsed : used) {
      if (!wasUsed) {
        throw new IllegalArgumentException("More parts than places in: " + format);
      }
    }
    result.constant(format.substring(from));
    return result.build();
  }

  public static Sql literal(@Nullable String text) {
    if (text == null) {
      return NULL;
    }
    String quoted = "'" + text.replace("'", "''") + "'";
    return new Sql(
        text.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")");
  }

  public static Sql identifier(String name) {
    return new Sql('"' + name.replace("\"", "\"\"") + '"');
  }

  /** A negative one has brackets, since a minus before it would begin a comment. */
  public static Sql number(long value) {
    return new Sql(value < 0 ? "(" + value + ")" : Long.toString(value));
  }

  public static Sql bool(boolean value) {
    return value ? TRUE : FALSE;
  }

  /**
   * A list of local files to read. DuckDB takes each path as a pattern, so wildcards are escaped.
   */
  public static Sql files(Collection<Path> paths) {
    return of("[%s]", list(paths, path -> literal(pattern(path))));
  }

  /** The pattern that matches one file alone. */
  static String pattern(Path file) {
    return GLOB_CHARACTER.matcher(file.toString()).replaceAll("[$0]");
  }

  /** The parts, with a separator between them. */
  public static Sql join(
      @CompileTimeConstant String separator, Collection<? extends SqlPart> parts) {
    Builder result = new Builder();
    String before = "";
    for (SqlPart part : parts) {
      result.constant(before);
      result.part(part);
      before = separator;
    }
    return result.build();
  }

  /** The parts, separated by commas. */
  public static Sql list(Collection<? extends SqlPart> parts) {
    return join(", ", parts);
  }

  /** One part for each item, separated by commas. */
  public static <T> Sql list(Collection<T> items, Function<T, ? extends SqlPart> part) {
    return list(items.stream().map(part).toList());
  }

  /** The conjunction of a condition on each item; true for no items. */
  public static <T> Sql all(Collection<T> items, Function<T, Sql> condition) {
    return balanced(items.stream().map(condition).toList(), of(" AND "), TRUE);
  }

  /** The disjunction of a condition on each item; false for no items. */
  public static <T> Sql any(Collection<T> items, Function<T, Sql> condition) {
    return balanced(items.stream().map(condition).toList(), of(" OR "), FALSE);
  }

  /** A test that a number is one of some. */
  public static Sql in(SqlPart expression, Collection<Long> numbers) {
    if (numbers.isEmpty()) {
      return FALSE;
    }
    LongSummaryStatistics range = numbers.stream().distinct().mapToLong(n -> n).summaryStatistics();
    return range.getMax() - range.getMin() + 1 == range.getCount()
        ? of("%s BETWEEN %s AND %s", expression, number(range.getMin()), number(range.getMax()))
        : of("%s IN (%s)", expression, list(numbers, Sql::number));
  }

  /** The rows of several queries, whose columns match by position. */
  public static Sql unionAll(Collection<Sql> queries) {
    return balanced(
        queries.stream().map(query -> of("(%s)", query)).toList(), of("\nUNION ALL\n"), EMPTY);
  }

  /** A flat chain over thousands of items would pass DuckDB's limit on expression depth. */
  private static Sql balanced(List<Sql> parts, Sql operator, Sql none) {
    if (parts.size() <= 1) {
      return parts.isEmpty() ? none : parts.get(0);
    }
    int half = parts.size() / 2;
    return of(
        "(%s%s%s)",
        balanced(parts.subList(0, half), operator, none),
        operator,
        balanced(parts.subList(half, parts.size()), operator, none));
  }

  /** The same SQL, which also reads some inputs. */
  public Sql reading(Collection<? extends Input> more) {
    Set<Input> all = new LinkedHashSet<>(inputs);
    all.addAll(more);
    return new Sql(text, List.copyOf(all), claims);
  }

  Sql claiming(ColumnClaim claim) {
    return new Sql(text, inputs, Stream.concat(claims.stream(), Stream.of(claim)).toList());
  }

  List<ColumnClaim> claims() {
    return claims;
  }

  /** For SQL that only names a column: that name, without quotes. */
  public String name() {
    return text.startsWith("\"")
        ? text.substring(1, text.length() - 1).replace("\"\"", "\"")
        : text;
  }

  public static List<String> names(Collection<? extends SqlPart> aliases) {
    return aliases.stream().map(alias -> alias.sql().name()).toList();
  }

  public List<Input> inputs() {
    return inputs;
  }

  /** For a driver. There is no way back from text to {@code Sql}. */
  public String text() {
    return text;
  }

  public boolean isEmpty() {
    return text.isEmpty();
  }

  @Override
  public Sql sql() {
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Sql sql && sql.text.equals(text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** Puts pieces end to end. It trusts its constants, and so stays within this package. */
  static final class Builder {
    private final StringBuilder text = new StringBuilder();
    private final List<Input> inputs = new ArrayList<>(0);
    private final List<ColumnClaim> claims = new ArrayList<>(0);

    void constant(String constant) {
      text.append(constant);
    }

    void part(SqlPart part) {
      Sql sql = part.sql();
      text.append(sql.text);
      inputs.addAll(sql.inputs);
      claims.addAll(sql.claims);
    }

    Sql build() {
      return new Sql(text.toString(), distinct(inputs), distinct(claims));
    }

    private static <T> List<T> distinct(List<T> all) {
      return all.isEmpty() ? List.of() : List.copyOf(new LinkedHashSet<>(all));
    }
  }
}

package dev.varve.internal.base.sql;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * A user's SQL expression over one row. It is deterministic, and reads nothing but that row's
 * columns, for which it takes other SQL.
 *
 * @param reads the columns that it names, each once
 * @param comparedWithText those that it compares with a quoted text, as in {@code zip = '01234'}
 * @param pieces its SQL, cut where it names a column
 * @param between for each cut, the position of that column in {@code reads}
 * @param conjuncts the conditions that its outermost AND joins; empty if there is no such AND
 * @param lenient whether all of it stood in a TRY, which is not among its pieces
 */
public record RowExpression(
    List<String> reads,
    Set<String> comparedWithText,
    List<Sql> pieces,
    List<Integer> between,
    List<RowExpression> conjuncts,
    boolean lenient)
    implements Serializable {
  private static final Map<String, RowExpression> PARSED = new ConcurrentHashMap<>();

  /** These match DuckDB's own SQL before and after the column. Other casts lose a part of it. */
  private static final Pattern NORMALISING_START =
      Pattern.compile(
          "(?i)(((main\\.)?\"?(lower|upper|lcase|ucase|[lr]?trim|nfc_normalize|nullif|(try_)?cast)\"?)?\\()*");

  private static final Pattern NORMALISING_END =
      Pattern.compile(
          "(?i)((, ''| AS \"?(varchar|text|string|uuid|u?(small|big|huge)?int(eger)?)\"?)?\\))*");

  /**
   * Checks a text, unless that has been done.
   *
   * @throws IllegalArgumentException with a reason fit for users
   */
  public static RowExpression parse(String text) {
    return PARSED.computeIfAbsent(text, ExpressionParser::parse);
  }

  /** Whether it gives the value of one column, and changes no more than its spelling. */
  public boolean onlyNormalises() {
    return between.size() == 1
        && NORMALISING_START.matcher(pieces.get(0).text()).matches()
        && NORMALISING_END.matcher(pieces.get(1).text()).matches();
  }

  /** Takes the SQL for each column that it {@link #reads}, in that order. */
  public Sql over(List<Sql> values) {
    List<Sql> parts = new ArrayList<>(List.of(pieces.get(0)));
    for (int i = 0; i < between.size(); i++) {
      parts.add(Sql.of("(%s)", values.get(between.get(i))));
      parts.add(pieces.get(i + 1));
    }
    return Sql.of("(%s)", Sql.join("", parts));
  }
}

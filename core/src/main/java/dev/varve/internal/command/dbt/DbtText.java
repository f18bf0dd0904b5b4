package dev.varve.internal.command.dbt;

import static dev.varve.internal.base.sql.Sql.identifier;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Quotes and escapes names for dbt, which treats its files as templates and pastes names into SQL.
 */
record DbtText(Set<String> reservedWords) {
  private static final Pattern TEMPLATE = Pattern.compile("\\{(?=[{%#])");
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");

  /** Those that Athena reserves and DuckDB does not. */
  private static final Set<String> ALSO_RESERVED =
      Set.of(
          "alter",
          "cube",
          "current_catalog",
          "current_date",
          "current_path",
          "current_role",
          "current_schema",
          "current_time",
          "current_timestamp",
          "current_user",
          "deallocate",
          "delete",
          "drop",
          "escape",
          "execute",
          "insert",
          "localtime",
          "localtimestamp",
          "normalize",
          "prepare",
          "recursive",
          "rollup",
          "skip",
          "uescape",
          "unnest");

  static DbtText of(Session session) {
    Set<String> reserved = new HashSet<>(ALSO_RESERVED);
    reserved.addAll(
        session.list(
            Sql.of(
                "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <>"
                    + " 'unreserved'"),
            row -> row.getString(1)));
    return new DbtText(reserved);
  }

  /** Text that Jinja gives back as it is. */
  static String plain(String text) {
    return TEMPLATE.matcher(text).replaceAll("{{ '{' }}");
  }

  /** Engines differ in their quotes, so a name gets them only if it must. */
  boolean needsQuotes(String column) {
    return !WORD.matcher(column).matches() || reservedWords.contains(Names.fold(column));
  }

  String sql(String column) {
    return needsQuotes(column) ? identifier(column).text() : column;
  }
}

package dev.varve.internal.command.init.definitions;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.statement.create.table.CreateTable;
import net.sf.jsqlparser.statement.create.table.Index;

/**
 * Parses a table's columns and constraints, one at a time. No parser knows every vendor's options,
 * but they all come last: so the longest start that JSqlParser accepts is taken.
 */
final class TableElements {
  /** Enough for the longest type or key, such as {@code timestamp(6) with local time zone}. */
  private static final int MAX_TOKENS = 6;

  private TableElements() {}

  /** The type that some tokens begin with, without the column's options. */
  static Optional<String> type(List<Token> tokens) {
    List<Token> unquoted = new ArrayList<>(tokens);
    // SQL Server quotes its own types.
    if (Token.at(tokens, 0).isName() && tokens.get(0).text().matches("\\w+")) {
      unquoted.set(0, new Token(Token.Kind.WORD, tokens.get(0).text(), List.of()));
    }
    return longestStart("a ", unquoted)
        .map(table -> table.getColumnDefinitions().get(0).getColDataType().toString());
  }

  /**
   * The columns of a constraint that begins with PRIMARY or UNIQUE; empty if it is on a formula.
   */
  static Optional<List<String>> keyColumns(List<Token> constraint) {
    return constraint.stream()
        .filter(Token::isGroup)
        .findFirst()
        .flatMap(columns -> longestStart("a int, PRIMARY KEY ", List.of(quoted(columns))))
        .map(table -> table.getIndexes().get(0).getColumns())
        .filter(columns -> columns.stream().noneMatch(Index.ColumnParams::isExpression))
        .map(columns -> columns.stream().map(column -> unquote(column.getColumnName())).toList());
  }

  /** One database's column is another's keyword. */
  private static Token quoted(Token group) {
    List<Token> inside = new ArrayList<>(group.inside());
    for (int i = 0; i < inside.size(); i++) {
      if (inside.get(i).isName() && (i == 0 || inside.get(i - 1).is(","))) {
        inside.set(i, new Token(Token.Kind.QUOTED, inside.get(i).text(), List.of()));
      }
    }
    return new Token(Token.Kind.GROUP, "", inside);
  }

  private static String unquote(String name) {
    return name.substring(1, name.length() - 1).replace("\"\"", "\"");
  }

  private static Optional<CreateTable> longestStart(String before, List<Token> tokens) {
    return IntStream.iterate(Math.min(MAX_TOKENS, tokens.size()), n -> n > 0, n -> n - 1)
        .mapToObj(n -> parse(before + Token.sql(tokens.subList(0, n))))
        .filter(Optional::isPresent)
        .map(Optional::orElseThrow)
        .findFirst();
  }

  private static Optional<CreateTable> parse(String elements) {
    try {
      return Optional.of(
          (CreateTable)
              CCJSqlParserUtil.newParser("CREATE TABLE t (" + elements + ")")
                  .withAllowComplexParsing(false)
                  .Statement());
    } catch (ParseException | TokenMgrException | NumberFormatException e) {
      return Optional.empty();
    }
  }
}

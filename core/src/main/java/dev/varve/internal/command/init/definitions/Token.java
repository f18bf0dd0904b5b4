package dev.varve.internal.command.init.definitions;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.Names;
import java.util.ArrayList;
import java.util.List;

/**
 * A piece of a statement: a word, a quoted name, a sign, or all that a pair of brackets holds.
 *
 * @param text a name without its quotes
 */
record Token(Kind kind, String text, List<Token> inside) {
  enum Kind {
    WORD,
    QUOTED,
    SIGN,
    GROUP
  }

  static final Token NONE = new Token(Kind.SIGN, "", List.of());

  /** The token at a position, or one that is nothing. */
  static Token at(List<Token> tokens, int position) {
    return position < tokens.size() ? tokens.get(position) : NONE;
  }

  /** Cuts at commas. */
  static List<List<Token>> split(List<Token> tokens) {
    List<List<Token>> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || tokens.get(i).is(",")) {
        if (i > start) {
          parts.add(tokens.subList(start, i));
        }
        start = i + 1;
      }
    }
    return parts;
  }

  /** Standard SQL, whatever quotes the dump has. */
  static String sql(List<Token> tokens) {
    return tokens.stream().map(Token::sql).collect(joining(" "));
  }

  /** Whether this is one of some keywords or signs. */
  boolean is(String... words) {
    return kind != Kind.QUOTED && Names.contains(List.of(words), text);
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED;
  }

  boolean isGroup() {
    return kind == Kind.GROUP;
  }

  private String sql() {
    return switch (kind) {
      case QUOTED -> identifier(text).text();
      case GROUP -> "(" + sql(inside) + ")";
      default -> text;
    };
  }
}

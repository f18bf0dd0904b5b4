package dev.varve.internal.command.init.definitions;

import dev.varve.VarveException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the statements about tables in a script. A dump is not SQL alone: it holds its client's
 * commands, rows of data and programs in other languages, and may have no semicolons.
 */
final class SqlScript {
  private static final int MAX_DEPTH = 100;
  private static final String REST_OF_LINE = "[^\\r\\n]*+";

  /** At a line's start: psql's and SQL*Plus's own commands, and MySQL's comments. */
  private static final Pattern CLIENT_LINE =
      Pattern.compile("(?i)(?:\\\\|#\\s|(?:PROMPT|REM|REMARK)\\s)" + REST_OF_LINE);

  private static final Pattern END_LINE = Pattern.compile("(?im)(?:GO(?: +\\d+)?|/)[ \\t]*+$");

  /** Rows of COPY, and what MySQL puts between two changes of delimiter. */
  private static final Pattern FOREIGN_BLOCK =
      Pattern.compile(
          "(?ims)COPY\\s[^;]*\\sFROM\\s+stdin[^;]*;.*?(?:^\\\\\\.[ \\t]*$|\\z)"
              + "|DELIMITER[ \\t]++(?!;\\s).*?(?:^[ \\t]*DELIMITER[ \\t]+;(?!;)|\\z)");

  private static final Pattern BLANK =
      Pattern.compile("(?s)[\\s\\p{Z}\\p{Cf}]++|(?:--|# )" + REST_OF_LINE + "|/\\*.*?\\*/");
  private static final Pattern MYSQL = Pattern.compile("/\\*M?!\\d|`\\w");
  private static final String ESCAPED_TEXT = "'(?:[^'\\\\]++|\\\\.|'')*+'";
  private static final Pattern MYSQL_TEXT = Pattern.compile("(?s)" + ESCAPED_TEXT);

  /** Most of a dump with data, and so worth passing in one step. */
  private static final Pattern MYSQL_INSERT =
      Pattern.compile("(?s)INSERT INTO `[^`]++`(?:[^';]++|" + ESCAPED_TEXT + ")*+;");

  private static final Pattern TEXT =
      Pattern.compile(
          "(?s)'(?:[^']++|'')*+'|[eE]"
              + ESCAPED_TEXT
              + "|(\\$\\w*+\\$).*?\\1|[nN]?[qQ]'(?:\\[.*?]|\\{.*?}|\\(.*?\\)|<.*?>|(\\S).*?\\2)'");
  private static final Pattern QUOTED =
      Pattern.compile(
          "\"(?:[^\"]++|\"\")*+\"|`(?:[^`]++|``)*+`"
              + "|(?<![\\w\\])\"])\\[(?![\\]'])(?:[^\\]\\r\\n]++|]])++]");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}_$#@\\uFFFD]++");

  /** What a script's spelling shows of its database. */
  enum Dialect {
    OTHER,
    MYSQL,
    ORACLE,
    SQL_SERVER
  }

  /** One that begins with CREATE, ALTER or USE. */
  record Statement(int line, List<Token> tokens) {}

  private final String text;
  private final String origin;
  private final Matcher matcher;
  private final List<Statement> statements = new ArrayList<>();
  private final Deque<List<Token>> outer = new ArrayDeque<>();
  private List<Token> tokens = new ArrayList<>();
  private Dialect dialect = Dialect.OTHER;
  private int position;
  private int line = 1;
  private int firstLine = 1;
  private boolean startsLine = true;

  SqlScript(String text, String origin) {
    this.text = text;
    this.origin = origin;
    this.matcher = BLANK.matcher(text).useTransparentBounds(true).useAnchoringBounds(false);
    while (position < text.length()) {
      step();
    }
    end();
  }

  List<Statement> statements() {
    return statements;
  }

  Dialect dialect() {
    return dialect;
  }

  private void step() {
    if (sees(MYSQL)) {
      dialect = Dialect.MYSQL;
    }
    if (startsLine && outer.isEmpty()) {
      if (take(END_LINE) || take(FOREIGN_BLOCK) || take(MYSQL_INSERT)) {
        end();
        return;
      }
      if (take(CLIENT_LINE)) {
        return;
      }
    }
    if (take(BLANK)) {
      return;
    }
    startsLine = false;
    if ((dialect == Dialect.MYSQL && take(MYSQL_TEXT)) || take(TEXT)) {
      add(Token.Kind.SIGN, "''");
    } else if (take(QUOTED)) {
      quoted(matcher.group());
    } else if (take(WORD)) {
      word(matcher.group());
    } else {
      sign(text.charAt(position++));
    }
  }

  private void quoted(String name) {
    String close = name.substring(name.length() - 1);
    if (close.equals("]") && dialect == Dialect.OTHER && Token.at(tokens, 1).is("TABLE")) {
      dialect = Dialect.SQL_SERVER;
    }
    add(Token.Kind.QUOTED, name.substring(1, name.length() - 1).replace(close + close, close));
  }

  private void word(String word) {
    Token token = new Token(Token.Kind.WORD, word, List.of());
    if (token.is("VARCHAR2", "NVARCHAR2", "PCTFREE")) {
      dialect = Dialect.ORACLE;
    }
    if (outer.isEmpty() && token.is("CREATE", "ALTER", "USE")) {
      end();
      firstLine = line;
    }
    tokens.add(token);
  }

  private void sign(char sign) {
    if (sign == '\'' || sign == '"' || sign == '`' || outer.size() > MAX_DEPTH) {
      throw VarveException.wrongSettings(
          "%s, line %d: a quote or a bracket is not closed. Is the file whole?", origin, line);
    }
    if (sign >= '\u2018' && sign <= '\u201E') {
      throw VarveException.wrongSettings(
          "%s, line %d has a curly quote, which SQL does not. Type a straight one.", origin, line);
    }
    if (Character.isISOControl(sign) && position < text.length()) {
      throw VarveException.wrongSettings(
          "%s, line %d has the control character U+%04X. Save the file as plain UTF-8 text.",
          origin, line, (int) sign);
    }
    if (sign == ';') {
      end();
    } else if (sign == '(') {
      outer.push(tokens);
      tokens = new ArrayList<>();
    } else if (sign == ')' && !outer.isEmpty()) {
      Token group = new Token(Token.Kind.GROUP, "", tokens);
      tokens = outer.pop();
      if (isWanted()) {
        tokens.add(group);
      }
    } else {
      add(Token.Kind.SIGN, String.valueOf(sign));
    }
  }

  private void add(Token.Kind kind, String token) {
    if (isWanted()) {
      tokens.add(new Token(kind, token, List.of()));
    }
  }

  /** An INSERT can be as long as the file. */
  private boolean isWanted() {
    return Token.at(outer.isEmpty() ? tokens : outer.getLast(), 0).is("CREATE", "ALTER", "USE");
  }

  private void end() {
    if (!outer.isEmpty() && isWanted() && Token.at(outer.getLast(), 1).is("TABLE")) {
      throw VarveException.wrongSettings(
          "%s: a bracket of the statement at line %d is not closed. Is the file whole?",
          origin, firstLine);
    }
    if (outer.isEmpty() && isWanted()) {
      statements.add(new Statement(firstLine, tokens));
    }
    outer.clear();
    tokens = new ArrayList<>();
  }

  private boolean sees(Pattern pattern) {
    return matcher.usePattern(pattern).region(position, text.length()).lookingAt();
  }

  private boolean take(Pattern pattern) {
    if (!sees(pattern)) {
      return false;
    }
    for (; position < matcher.end(); position++) {
      char c = text.charAt(position);
      if (c == '\n' || (c == '\r' && !text.startsWith("\n", position + 1))) {
        line++;
        startsLine = true;
      }
    }
    return true;
  }
}

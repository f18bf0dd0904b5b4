package dev.varve.internal.command.query;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.QueryOptions;
import dev.varve.RowHandler;
import dev.varve.RowHandler.Heading;
import dev.varve.RowHandler.Kind;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Confinement;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.config.Config;
import dev.varve.internal.pipeline.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a user's statement over views of the lake's tables. */
public final class Query {
  private static final Pattern NUMBER =
      Pattern.compile("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|BIGNUM|DECIMAL\\(.*\\)");
  private static final Pattern NESTED =
      Pattern.compile("(STRUCT|MAP|TUPLE|UNION)\\(.*|.*]|JSON", Pattern.DOTALL);

  private Query() {}

  public static void execute(Config config, String sql, QueryOptions options, RowHandler handler) {
    if (options.asOf() != null && options.atCommit() != null) {
      throw VarveException.wrongSettings("Choose one of --as-of and --at-commit.");
    }
    Workspace.read(
        config,
        (workspace, session) -> {
          Views views = new Views(session, workspace.catalog(), config.naming(), options);
          views.createFor(sql);
          session.execute("SET preserve_insertion_order = true");
          Confinement.impose(session, views.files());
          try {
            run(session, "query(" + literal(sql) + ")" + views.marks(), handler);
          } catch (SqlFailure e) {
            if (Confinement.refused(e)) {
              throw VarveException.wrongSettings(
                  "query is read-only, and reads only the lake's tables: it cannot open other"
                      + " files, change settings or run a second statement. Select from tables by"
                      + " name. (%s)",
                  e.getMessage());
            }
            throw e.isMistake()
                ? VarveException.wrongSettings("%s%s", explain(e), views.hints())
                : e;
          }
          return true;
        });
  }

  /** DuckDB's {@code query} function takes one SELECT and nothing else. */
  private static void run(Session session, String result, RowHandler handler) {
    List<String> values = new ArrayList<>();
    List<Heading> headings =
        session.list(
            "DESCRIBE FROM " + result,
            row -> {
              String type = row.getString(2);
              String value = "#" + (values.size() + 1);
              Kind kind = kind(type);
              values.add(
                  ("CAST(%s AS VARCHAR) AS v" + values.size())
                      .formatted(
                          kind == Kind.JSON
                              ? "to_json(" + value + ")"
                              : type.equals("BLOB") ? "hex(" + value + ")" : value));
              return new Heading(row.getString(1), kind);
            });
    // The handler hears nothing until the lake has been read, so a failed read can be repeated.
    String rows = session.keep("result", "SELECT " + String.join(", ", values) + " FROM " + result);
    handler.begin(headings);
    session.forEachKept(
        rows,
        row -> {
          List<@Nullable String> cells = new ArrayList<>();
          for (int i = 0; i < headings.size(); i++) {
            String text = row.getString(i + 1);
            // DuckDB spells a decimal without whole digits as .5
            cells.add(
                text != null && headings.get(i).kind() == Kind.NUMBER
                    ? text.replaceFirst("^(-?)\\.", "$10.")
                    : text);
          }
          handler.row(cells);
        });
  }

  private static Kind kind(String type) {
    if (NESTED.matcher(type).matches()) {
      return Kind.JSON;
    }
    if (NUMBER.matcher(type).matches()) {
      return Kind.NUMBER;
    }
    return type.equals("BOOLEAN") ? Kind.BOOLEAN : Kind.TEXT;
  }

  private static String explain(SqlFailure failure) {
    return failure.getMessage().contains("Expected a single SELECT")
        ? "query is read-only, and takes one SELECT statement."
        : failure.getMessage();
  }
}

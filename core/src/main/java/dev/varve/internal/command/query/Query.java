package dev.varve.internal.command.query;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.QueryOptions;
import dev.varve.RowHandler;
import dev.varve.RowHandler.Heading;
import dev.varve.RowHandler.Kind;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Confinement;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.config.Config;
import dev.varve.internal.pipeline.privacy.HashFunction;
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
          HashFunction.defineFor(sql, session, workspace.catalog());
          session.execute(Sql.of("SET preserve_insertion_order = true"));
          Confinement.impose(session, views.files());
          try {
            run(session, Sql.of("query(%s)", literal(sql)).reading(views.inputs()), handler);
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
                : e.inUsersStatement();
          }
          return true;
        });
  }

  /** DuckDB's {@code query} function takes one SELECT and nothing else. */
  private static void run(Session session, Sql result, RowHandler handler) {
    List<Sql> values = new ArrayList<>();
    List<Heading> headings =
        session.list(
            Sql.of("DESCRIBE FROM %s", result),
            row -> {
              String type = row.getString(2);
              Sql column = Sql.of("#%s", number(values.size() + 1));
              Kind kind = kind(type);
              Sql value =
                  kind == Kind.JSON
                      ? Sql.of("to_json(%s)", column)
                      : type.equals("BLOB") ? Sql.of("hex(%s)", column) : column;
              values.add(Sql.of("CAST(%s AS VARCHAR) AS v%s", value, number(values.size())));
              return new Heading(row.getString(1), kind);
            });
    // The handler hears nothing until the lake has been read, so a failed read can be repeated.
    Sql rows = session.keep("result", Sql.of("SELECT %s FROM %s", Sql.list(values), result));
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

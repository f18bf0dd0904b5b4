package dev.varve.internal.base.sql;

import static dev.varve.internal.base.sql.Sql.literal;

import java.nio.file.Path;
import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings that keep a user's SELECT to some files, and from writing any. */
public final class Confinement {
  private static final Pattern REFUSAL =
      Pattern.compile(
          "Permission Error: Cannot access|configuration has been locked|depth limit of 0"
              + " exceeded");

  private Confinement() {}

  /** Lasts until the database is closed, and leaves it to this session alone. */
  public static void impose(Session session, Collection<Path> files) {
    session.database().limitTo(files);
    // DuckDB checks a pattern as well as the files that it matches. It adds its spill folder
    // itself.
    Sql allowed =
        Sql.list(
            files.stream()
                .flatMap(file -> Stream.of(file.toString(), Sql.pattern(file)))
                .distinct()
                .toList(),
            path -> literal(path));
    session.execute(Sql.of("SET allowed_paths = [%s]", allowed));
    session.execute(Sql.of("SET enable_external_access = false"));
    // An allowed file may also be written, by a COPY at the top of a statement. Some functions run
    // their argument as one, on a connection of their own. At depth 0 that can bind nothing.
    long depth = session.number(Sql.of("SELECT current_setting('max_expression_depth')"));
    session.execute(Sql.of("SET SESSION max_expression_depth = %s", Sql.number(depth)));
    session.execute(Sql.of("SET GLOBAL max_expression_depth = 0"));
    // The functions that turn on logging and profiling heed this too.
    session.execute(Sql.of("SET lock_configuration = true"));
  }

  /** Whether these settings are why a statement failed. */
  public static boolean refused(SqlFailure failure) {
    return REFUSAL.matcher(failure.getMessage()).find();
  }
}

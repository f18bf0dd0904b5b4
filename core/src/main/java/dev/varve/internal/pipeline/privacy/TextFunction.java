package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import java.io.Serializable;
import java.util.UUID;
import java.util.function.Function;
import org.duckdb.DuckDBFunctions;
import org.jspecify.annotations.Nullable;

/** A Java function from text to text that carries out a rule, for SQL to call. */
record TextFunction(String name, Body body) implements Serializable {
  interface Body extends Serializable {
    @Nullable String apply(String text);
  }

  /** Has it registered wherever the rows of some steps are read. */
  static TextFunction of(
      String purpose, Object rule, @Nullable KeyedHash hash, Body body, Steps steps) {
    String identity = rule + " " + (hash == null ? "" : hash.fingerprint());
    TextFunction function =
        new TextFunction(
            "varve_" + purpose + "_" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)), body);
    steps.then(
        (task, rows) -> {
          function.register(task);
          return rows;
        });
    return function;
  }

  Sql call(Sql text) {
    return Sql.of("%s(%s)", identifier(name), text);
  }

  private void register(Session session) {
    Function<@Nullable String, @Nullable String> nullSafe =
        text -> text == null ? null : body.apply(text);
    session.register(
        name,
        connection ->
            DuckDBFunctions.scalarFunction()
                .withName(name)
                .withParameter(String.class)
                .withReturnType(String.class)
                .withFunction(nullSafe)
                .register(connection));
  }
}

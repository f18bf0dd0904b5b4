package dev.varve.internal.pipeline.privacy;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.state.changelog.TakenInputs;

/** Lets a user's statement find a hashed value from its plain text. */
public final class HashFunction {
  private static final String NAME = "keyed_hash";

  private HashFunction() {}

  /** Defines it if the statement names it. Under a wrong key it would silently find nothing. */
  public static void defineFor(String statement, Session session, Catalog catalog) {
    if (!Names.fold(statement).contains(NAME + "(")) {
      return;
    }
    KeyedHash hash =
        KeyedHash.of(session)
            .orElseThrow(
                () ->
                    VarveException.wrongSettings(
                        "%s needs lake.hash_key. Pass the settings that have it with -c.", NAME));
    TakenInputs.markers(catalog)
        .forEach((table, marker) -> HashKeyCheck.requireSame(session, table, marker));
    hash.register(session);
    session.execute(
        Sql.of(
            "CREATE OR REPLACE TEMP MACRO %s(plain) AS %s",
            Sql.of(NAME), hash.of(Sql.of("plain::VARCHAR"))));
  }
}

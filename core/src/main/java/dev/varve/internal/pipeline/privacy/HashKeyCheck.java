package dev.varve.internal.pipeline.privacy;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import java.util.Optional;

/** Under another key, equal values would have other hashes, and every hashed key would be new. */
public final class HashKeyCheck {
  private HashKeyCheck() {}

  /** Fails unless the lake's key is the one that made a changelog's hashes, if it has any. */
  public static void requireSame(Session session, TableName table, ChangelogMarker state) {
    String recorded = state.hashKey();
    Optional<KeyedHash> now = KeyedHash.of(session);
    if (recorded != null && now.filter(hash -> hash.fingerprint().equals(recorded)).isEmpty()) {
      throw VarveException.failed(
          "%s has columns that were hashed with %s. Put that key back. If it is lost, 'varve drop"
              + " %1$s' and load the table again.",
          table, now.isPresent() ? "another lake.hash_key" : "a lake.hash_key, and none is set");
    }
  }

  static KeyedHash require(Session session, String column) {
    return KeyedHash.of(session)
        .orElseThrow(
            () ->
                VarveException.wrongSettings(
                    "The column '%s' is hashed. Set lake.hash_key to find a value in it.", column));
  }
}

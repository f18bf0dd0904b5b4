package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Optional;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * HMAC-SHA-256 under a lake's secret key, in hexadecimal. DuckDB calls it as a Java function, so
 * that the key is in no statement, and thus in no log or error message.
 */
public final class KeyedHash implements Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[] key;
  private final String fingerprint;

  /** The key must not be empty. */
  public KeyedHash(String key) {
    this.key = key.getBytes(UTF_8);
    this.fingerprint = of("The fingerprint of a Varve hash key").substring(0, 16);
  }

  /** That of the lake on which a session works. A task's session has none, so pass it along. */
  public static Optional<KeyedHash> of(Session session) {
    return session.once(KeyedHash.class, Optional::empty);
  }

  public String of(String text) {
    return new String(new Hmac(key).inHex(text), UTF_8);
  }

  /** SQL for the hash of a text; NULL for NULL. Its session must have been {@link #register}ed. */
  public Sql of(Sql text) {
    return Sql.of("%s(%s)", Sql.identifier(functionName()), text);
  }

  /** Makes this the hash of a session's lake. */
  public void attachTo(Session session) {
    session.once(KeyedHash.class, () -> Optional.of(this));
  }

  /** Tells one key from another, and may be stored. */
  public String fingerprint() {
    return fingerprint;
  }

  /** Makes the function known to a session's DuckDB, unless that has been done. */
  public void register(Session session) {
    session.register(
        functionName(),
        connection ->
            DuckDBFunctions.scalarFunction()
                .withName(functionName())
                .withParameter(String.class)
                .withReturnType(String.class)
                .withVectorizedFunction(this::hashAll)
                .register(connection));
  }

  /** An executor's DuckDB may serve several lakes. */
  private String functionName() {
    return "varve_hmac_" + fingerprint;
  }

  private void hashAll(DuckDBDataChunkReader input, DuckDBWritableVector output) {
    Hmac hmac = new Hmac(key);
    DuckDBReadableVector texts = input.vector(0);
    byte[][] hashes = new byte[Math.toIntExact(input.rowCount())][];
    for (int row = 0; row < hashes.length; row++) {
      if (!texts.isNull(row)) {
        hashes[row] = hmac.inHex(texts.getString(row));
      }
    }
    output.setStringUtf8Batch(0, hashes);
  }
}

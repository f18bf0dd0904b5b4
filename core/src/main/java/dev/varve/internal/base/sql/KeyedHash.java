package dev.varve.internal.base.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * HMAC-SHA-256 under a lake's secret key, in hexadecimal. DuckDB calls it as a Java function, so
 * that the key is in no statement, and thus in no log or error message.
 */
public final class KeyedHash implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;
  private final String fingerprint;

  /** The key must not be empty. */
  public KeyedHash(String key) {
    this.key = new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM);
    this.fingerprint = of("The fingerprint of a Varve hash key").substring(0, 16);
  }

  /** That of the lake on which a session works. A task's session has none, so pass it along. */
  public static Optional<KeyedHash> of(Session session) {
    return session.once(KeyedHash.class, Optional::empty);
  }

  public String of(String text) {
    return digest(newMac(), text);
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
    Mac mac = newMac();
    DuckDBReadableVector texts = input.vector(0);
    @Nullable String[] hashes = new String[Math.toIntExact(input.rowCount())];
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = texts.isNull(row) ? null : digest(mac, texts.getString(row));
    }
    output.setStrings(0, hashes);
  }

  private static String digest(Mac mac, String text) {
    return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
  }

  private Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java has " + ALGORITHM, e);
    }
  }
}

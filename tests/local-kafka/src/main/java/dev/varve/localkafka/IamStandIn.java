package dev.varve.localkafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.jspecify.annotations.Nullable;

/**
 * The broker's side of MSK's IAM login. It knows one access key, and checks the request's
 * signature.
 */
public final class IamStandIn implements SaslServer {
  public static final String MECHANISM = "AWS_MSK_IAM";
  public static final String ACCESS_KEY = "DUMMYACCESSKEY";
  public static final String SECRET_KEY = "dummy-secret-key-4711";
  public static final String SESSION_TOKEN = "dummy/session+token-4711";

  private static final List<String> SIGNED =
      List.of(
          "Action",
          "X-Amz-Algorithm",
          "X-Amz-Credential",
          "X-Amz-Date",
          "X-Amz-Expires",
          "X-Amz-Security-Token",
          "X-Amz-SignedHeaders");

  /** Java makes one by its name. */
  public static final class Factory implements SaslServerFactory {
    @Override
    public SaslServer createSaslServer(
        String mechanism,
        String protocol,
        String host,
        Map<String, ?> properties,
        CallbackHandler handler) {
      return new IamStandIn(host);
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> properties) {
      return new String[] {MECHANISM};
    }
  }

  private static final class Mechanism extends Provider {
    private static final long serialVersionUID = 1L;

    Mechanism() {
      super(IamStandIn.class.getName(), "1", MECHANISM);
      put("SaslServerFactory." + MECHANISM, Factory.class.getName());
    }
  }

  private final String host;
  private boolean complete;

  private IamStandIn(String host) {
    this.host = host;
  }

  /**
   * Makes the mechanism known to Java. A broker wants a login module for it, but does not use it.
   */
  static String jaasConfig() {
    Security.addProvider(new Mechanism());
    return PlainLoginModule.class.getName() + " required;";
  }

  @Override
  public byte[] evaluateResponse(byte[] response) {
    try {
      JsonNode request = new ObjectMapper().readTree(response);
      complete =
          request.path("action").asText().equals("kafka-cluster:Connect")
              && request
                  .path("x-amz-credential")
                  .asText()
                  .matches(ACCESS_KEY + "/\\d{8}/[a-z0-9-]+/kafka-cluster/aws4_request")
              && request.path("x-amz-security-token").asText().equals(SESSION_TOKEN)
              && request.path("x-amz-signature").asText().equals(signature(request));
    } catch (IOException | GeneralSecurityException e) {
      throw new SaslAuthenticationException("Invalid payload", e);
    }
    if (!complete) {
      throw new SaslAuthenticationException("[%s]: Access denied".formatted(UUID.randomUUID()));
    }
    return "{\"version\": \"2020_10_22\", \"request-id\": \"1\"}".getBytes(UTF_8);
  }

  @Override
  public String getMechanismName() {
    return MECHANISM;
  }

  @Override
  public boolean isComplete() {
    return complete;
  }

  @Override
  public String getAuthorizationID() {
    return ACCESS_KEY;
  }

  @Override
  public byte[] unwrap(byte[] incoming, int offset, int length) {
    return Arrays.copyOfRange(incoming, offset, offset + length);
  }

  @Override
  public byte[] wrap(byte[] outgoing, int offset, int length) {
    return Arrays.copyOfRange(outgoing, offset, offset + length);
  }

  @Override
  public @Nullable Object getNegotiatedProperty(String name) {
    return null;
  }

  @Override
  public void dispose() {}

  /** Signature version 4, of a GET of this host with the request's fields as its query. */
  private String signature(JsonNode request) throws GeneralSecurityException {
    String query =
        SIGNED.stream()
            .map(
                name ->
                    name
                        + "="
                        + URLEncoder.encode(
                            request.path(name.toLowerCase(Locale.ROOT)).asText(), UTF_8))
            .collect(joining("&"));
    String canonical = String.join("\n", "GET", "/", query, "host:" + host, "", "host", sha256(""));
    String scope = request.path("x-amz-credential").asText().substring(ACCESS_KEY.length() + 1);
    byte[] key = ("AWS4" + SECRET_KEY).getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = hmac(key, part);
    }
    return HexFormat.of()
        .formatHex(
            hmac(
                key,
                String.join(
                    "\n",
                    "AWS4-HMAC-SHA256",
                    request.path("x-amz-date").asText(),
                    scope,
                    sha256(canonical))));
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
    return mac.doFinal(text.getBytes(UTF_8));
  }

  private static String sha256(String text) throws GeneralSecurityException {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
  }
}

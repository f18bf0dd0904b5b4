package dev.varve.database.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.ErrorCategory;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Causes;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Quotations;
import io.debezium.DebeziumException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.KafkaException;
import org.slf4j.LoggerFactory;

/**
 * The settings under {@code source.database}.
 *
 * @param scheme as the URL has it
 * @param hosts one or more, each with or without its port
 * @param parameters of the URL, for the database's driver
 * @param secret gives the password only when it is needed, as its variable may not always be set
 * @param anyPrivate whether some table has privacy settings
 */
public record DatabaseSettings(
    Product product,
    String scheme,
    String hosts,
    String database,
    Map<String, String> parameters,
    Optional<String> user,
    Supplier<Optional<String>> secret,
    Optional<String> slot,
    boolean anyPrivate) {
  private static final Pattern URL =
      Pattern.compile(
          "(?:jdbc:)?(?<scheme>[a-z+]+)://(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?"
              + "(?<hosts>[\\w.,:\\[\\]-]+)/(?<database>[^/?@]+)(?:\\?(?<query>.*))?");

  /**
   * The databases that can be read, with the variable that their own clients take a password from.
   */
  public enum Product {
    POSTGRESQL("PGPASSWORD", "postgresql", "postgres"),
    MYSQL("MYSQL_PWD", "mysql", "mariadb"),
    MONGODB("MONGODB_PASSWORD", "mongodb", "mongodb+srv");

    private final String variable;
    private final String scheme;
    private final String otherScheme;

    Product(String variable, String scheme, String otherScheme) {
      this.variable = variable;
      this.scheme = scheme;
      this.otherScheme = otherScheme;
    }
  }

  public static DatabaseSettings of(SettingsNode node, boolean anyPrivate) {
    node.allow("url", "user", "password", "slot");
    Matcher url = URL.matcher(node.get("url").text().orElse("").strip());
    Product product =
        Stream.of(Product.values())
            .filter(
                one ->
                    url.matches()
                        && List.of(one.scheme, one.otherScheme).contains(url.group("scheme")))
            .findFirst()
            .orElseThrow(() -> wrongUrl(node));
    Optional<String> slot = node.get("slot").text();
    if (slot.isPresent()
        && (product != Product.POSTGRESQL || !slot.get().matches("varve_[a-z0-9_]{1,22}"))) {
      throw node.get("slot")
          .wrong("is for PostgreSQL, and must be varve_ and up to 22 lower-case letters or digits");
    }
    try {
      Map<String, String> parameters = parameters(requireNonNullElse(url.group("query"), ""));
      Optional<String> user = inUrl(url, "user", parameters);
      Optional<String> password = inUrl(url, "password", parameters);
      return new DatabaseSettings(
          product,
          url.group("scheme"),
          url.group("hosts"),
          decode(url.group("database")),
          parameters,
          node.get("user").credential().or(() -> user),
          () ->
              node.get("password")
                  .credential()
                  .or(() -> password)
                  .or(() -> Optional.ofNullable(System.getenv(product.variable))),
          slot,
          anyPrivate);
    } catch (IllegalArgumentException badEscape) {
      throw wrongUrl(node);
    }
  }

  public TableOrigin originOf(TableName table) {
    return TableOrigin.inDatabase(toString(), table);
  }

  /** Whether an origin is in this database. A list of hosts may change, as long as one stays. */
  boolean isHomeOf(TableOrigin origin) {
    return origin.database().equals(database)
        && !Collections.disjoint(
            List.of(hosts.split(",", -1)), List.of(origin.connector().split(",", -1)));
  }

  public Optional<String> password() {
    return secret.get();
  }

  /** The address for a JDBC driver, without credentials. */
  public String jdbcUrl(String driver) {
    return "jdbc:" + driver + "://" + location();
  }

  public String urlWithCredentials() {
    String secret = password().map(text -> ":" + encode(text)).orElse("");
    return scheme + "://" + user.map(name -> encode(name) + secret + "@").orElse("") + location();
  }

  /** What a driver's or Debezium's failure means for the user. Its causes may quote secrets. */
  public VarveException failure(Exception cause) {
    if (cause instanceof VarveException known) {
      return known;
    }
    Throwable root = ExceptionUtils.getRootCause(cause);
    // Debezium quotes the row or statement that it cannot read, and so do the failures around one.
    Throwable told = anyPrivate && mayQuoteData(root) ? Quotations.cutShort(root) : root;
    LoggerFactory.getLogger(DatabaseSettings.class)
        .atDebug()
        .log(() -> withoutSecrets(ExceptionUtils.getStackTrace(anyPrivate ? told : cause)));
    String message = withoutSecrets(VarveException.describe(told));
    return VarveException.causedBy(
        cause, "Cannot read %s: %s%s", this, message, message.endsWith(".") ? "" : ".");
  }

  @Override
  public String toString() {
    return scheme + "://" + hosts + "/" + database;
  }

  private static boolean mayQuoteData(Throwable root) {
    return root instanceof DebeziumException
        || root instanceof KafkaException
        || Causes.category(root) == ErrorCategory.INTERNAL;
  }

  private String location() {
    String query =
        parameters.entrySet().stream()
            .map(parameter -> parameter.getKey() + "=" + encode(parameter.getValue()))
            .collect(joining("&"));
    return hosts + "/" + encode(database) + (query.isEmpty() ? "" : "?" + query);
  }

  private String withoutSecrets(String text) {
    String clean = text;
    for (String hidden : secrets()) {
      clean = clean.replace(hidden, "***").replace(encode(hidden), "***");
    }
    return clean;
  }

  private List<String> secrets() {
    return Stream.concat(
            password().stream(),
            parameters.entrySet().stream()
                .filter(entry -> Names.fold(entry.getKey()).contains("password"))
                .map(Map.Entry::getValue))
        .filter(text -> !text.isEmpty())
        .toList();
  }

  /** Takes a credential out of the URL, from before the host or from among the parameters. */
  private static Optional<String> inUrl(Matcher url, String name, Map<String, String> parameters) {
    Optional<String> parameter = Optional.ofNullable(parameters.remove(name));
    return Optional.ofNullable(url.group(name)).map(DatabaseSettings::decode).or(() -> parameter);
  }

  private static Map<String, String> parameters(String query) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String pair : query.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (!pair.isEmpty()) {
        parameters.put(decode(parts[0]), parts.length == 1 ? "" : decode(parts[1]));
      }
    }
    return parameters;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  /** Does not quote the URL, which may hold a password. */
  private static VarveException wrongUrl(SettingsNode node) {
    return node.get("url")
        .wrong(
            "must name a server and a database, as in postgresql://host:5432/shop. It may also"
                + " begin with mysql://, mariadb:// or mongodb://");
  }
}

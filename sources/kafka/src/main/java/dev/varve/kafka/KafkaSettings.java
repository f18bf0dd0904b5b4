package dev.varve.kafka;

import dev.varve.internal.config.SettingsNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * The settings under {@code source.kafka}.
 *
 * @param topics regular expressions, each of which must match a whole name
 * @param integerKeys the same for topics whose keys are integers, whatever else they could be
 * @param retryFor how long a broker or registry that is down is tried
 */
record KafkaSettings(
    List<Pattern> topics,
    List<Pattern> integerKeys,
    Map<String, Object> properties,
    SettingsNode registry,
    Duration retryFor) {
  /** Varve keeps the offsets itself, and must see no message of a transaction that may abort. */
  private static final Map<String, String> FIXED =
      Map.of(
          ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
          ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
          ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none",
          ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");

  /** What MSK's IAM login needs besides its mechanism. */
  private static final Map<String, String> MSK_IAM =
      Map.of(
          CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, "SASL_SSL",
          SaslConfigs.SASL_JAAS_CONFIG, "software.amazon.msk.auth.iam.IAMLoginModule required;",
          SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS,
              "software.amazon.msk.auth.iam.IAMClientCallbackHandler");

  static KafkaSettings of(SettingsNode node) {
    node.allow("topics", "integer_keys", "properties", "registry", "retry_for");
    Duration retryFor = node.get("retry_for").duration().orElse(Duration.ofMinutes(2));
    Map<String, Object> properties = new HashMap<>();
    properties.put(ConsumerConfig.GROUP_ID_CONFIG, "varve");
    properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "2000");
    properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, String.valueOf(16 << 20));
    properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, String.valueOf(4 << 20));
    properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "100");
    properties.putAll(node.get("properties").textMap());
    properties.putAll(FIXED);
    if (usesIam(properties)) {
      MSK_IAM.forEach(properties::putIfAbsent);
    }
    if (!properties.containsKey(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG)) {
      throw node.get("properties").wrong("must name the brokers in bootstrap.servers");
    }
    if (node.get("topics").list().isEmpty()) {
      throw node.get("topics").wrong("must name the topics to read, as in 'shop\\..*'");
    }
    return new KafkaSettings(
        patterns(node.get("topics")),
        patterns(node.get("integer_keys")),
        properties,
        node.get("registry"),
        retryFor);
  }

  private static List<Pattern> patterns(SettingsNode node) {
    try {
      return node.list().stream().map(Pattern::compile).toList();
    } catch (PatternSyntaxException e) {
      throw node.wrong("is not a regular expression: " + e.getDescription());
    }
  }

  boolean wants(String topic) {
    return !topic.startsWith("__debezium-heartbeat")
        && topics.stream().anyMatch(pattern -> pattern.matcher(topic).matches());
  }

  boolean usesIam() {
    return usesIam(properties);
  }

  private static boolean usesIam(Map<String, Object> properties) {
    return "AWS_MSK_IAM".equals(properties.get(SaslConfigs.SASL_MECHANISM));
  }

  boolean hasIntegerKeys(String topic) {
    return !integerKeys.isEmpty()
        && integerKeys.stream().anyMatch(pattern -> pattern.matcher(topic).matches());
  }

  /** The client quotes a setting that it cannot parse, and that may be a password. */
  String withoutSecrets(String message) {
    String clean = message;
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      if (property.getKey().matches(".*(password|secret|jaas|\\.key$|token).*")) {
        for (String word : property.getValue().toString().split("[\\s=;\"']+", -1)) {
          clean = word.length() < 4 ? clean : clean.replace(word, "***");
        }
      }
    }
    return clean;
  }

  @Override
  public String toString() {
    return "Kafka at " + properties.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG);
  }
}

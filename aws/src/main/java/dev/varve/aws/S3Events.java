package dev.varve.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads S3's notifications, whether they come straight, through SNS or through EventBridge. */
final class S3Events {
  private static final Logger LOG = LoggerFactory.getLogger(S3Events.class);

  private S3Events() {}

  /** None for a message of another kind, such as S3's test event. */
  static List<Location> files(String body) {
    try {
      JsonNode message = Json.read(body, JsonNode.class);
      if (message.path("Message").isTextual()) {
        message = Json.read(message.path("Message").asText(), JsonNode.class);
      }
      List<Location> files = new ArrayList<>();
      message.path("Records").forEach(record -> add(record.path("s3"), files));
      add(message.path("detail"), files);
      return files;
    } catch (UncheckedIOException | IllegalArgumentException e) {
      LOG.debug("A message in the queue is no event of S3's", e);
      return List.of();
    }
  }

  /**
   * S3 encodes keys as a form does. Accounts of EventBridge differ, so both readings are looked at.
   */
  private static void add(JsonNode event, List<Location> files) {
    JsonNode key = event.at("/object/key");
    if (key.isTextual()) {
      String bucket = "s3://" + event.at("/bucket/name").asText() + "/";
      Set<String> readings = new LinkedHashSet<>(List.of(key.asText()));
      if (!key.asText().matches("(?s).*%(?!\\p{XDigit}{2}).*")) {
        readings.add(URLDecoder.decode(key.asText(), UTF_8));
      }
      readings.stream()
          .filter(name -> !name.endsWith("/"))
          .forEach(name -> files.add(new Location(bucket + name)));
    }
  }
}

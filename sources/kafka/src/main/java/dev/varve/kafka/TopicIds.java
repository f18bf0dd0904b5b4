package dev.varve.kafka;

import org.apache.kafka.common.Uuid;

/**
 * The ids under which the ledger keeps offsets. Within one id, an offset always means the same
 * message. It is the topic's own id, and is numbered on for a partition whose offsets Kafka has
 * used again.
 */
final class TopicIds {
  private static final String NONE = Uuid.ZERO_UUID.toString();
  private static final String BY_NAME = "name:";
  private static final char NUMBERED = '#';

  private TopicIds() {}

  /** A broker without topic ids gives every topic the same one, so the name stands in for it. */
  static String of(String topic, String given) {
    return given.equals(NONE) ? BY_NAME + topic : given;
  }

  /** Whether the id stays the same when its topic is deleted and made again. */
  static boolean isByName(String id) {
    return id.startsWith(BY_NAME);
  }

  static String withoutNumber(String id) {
    int end = id.indexOf(NUMBERED);
    return end < 0 ? id : id.substring(0, end);
  }

  static String next(String id) {
    return withoutNumber(id) + NUMBERED + (number(id) + 1);
  }

  static String later(String one, String other) {
    return number(one) > number(other) ? one : other;
  }

  private static int number(String id) {
    int end = id.indexOf(NUMBERED);
    return end < 0 ? 0 : Integer.parseInt(id.substring(end + 1));
  }
}

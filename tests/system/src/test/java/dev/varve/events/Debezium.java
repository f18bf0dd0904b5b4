package dev.varve.events;

import java.time.Duration;
import java.time.Instant;

/** Events of the table main.items, as Debezium writes them. */
final class Debezium {
  private static final long MARCH = Instant.parse("2024-02-29T00:00:00Z").toEpochMilli();

  private Debezium() {}

  /** JSON is easier to read in Java with single quotes. */
  static String json(String text) {
    return text.replace('\'', '"');
  }

  static long day(int day) {
    return MARCH + Duration.ofDays(day).toMillis();
  }

  static String postgres(
      String op, int day, long lsn, String before, String after, String snapshot) {
    return json(
        "{'before':%s,'after':%s,'source':{'connector':'postgresql','name':'db','ts_ms':%d,'snapshot':'%s','db':'x','schema':'main','table':'items','lsn':%d},'op':'%s','ts_ms':%d}"
            .formatted(before, after, day(day), snapshot, lsn, op, day(day) + 500));
  }

  static String change(String op, int day, String after) {
    return postgres(op, day, day, "null", after, "false");
  }

  /** A change to a row of id and v, where v has the given Connect schema. */
  static String typed(int day, String schema, String value) {
    String row =
        "{'type':'struct','field':'after','fields':[{'type':'int32','field':'id'},{'field':'v',%s}]}"
            .formatted(schema);
    return json(
        "{'schema':{'type':'struct','fields':[%s]},'payload':%s}"
            .formatted(row, change("u", day, "{'id':1,'v':" + value + "}")));
  }

  static String document(int day, String document) {
    return mongo("c", day, "\"after\":" + quoted(document));
  }

  static String update(int day, String id, String fields, String more) {
    return key(id)
        + mongo(
            "u",
            day,
            "\"after\":null,\"updateDescription\":{\"updatedFields\":"
                + quoted(fields)
                + json(more)
                + "}");
  }

  static String key(String id) {
    return "{\"id\":" + quoted(id) + "}\t";
  }

  static String mongo(String op, int day, String body) {
    return "{%s,%s}"
        .formatted(
            body,
            json(
                "'source':{'connector':'mongodb','name':'db','ts_ms':%d,'db':'main','collection':'items','ord':1},'op':'%s'"
                    .formatted(day(day), op)));
  }

  static String quoted(String document) {
    return com.fasterxml.jackson.databind.node.TextNode.valueOf(json(document)).toString();
  }
}

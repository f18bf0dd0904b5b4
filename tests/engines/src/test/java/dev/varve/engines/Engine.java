package dev.varve.engines;

/** A query engine, and the few words in which its SQL differs. */
enum Engine {
  SPARK("element_at(%s, %s)", "%s VERSION AS OF %d"),
  TRINO("element_at(%s, %s)", "%s FOR VERSION AS OF %d"),
  FLINK("%s[%s]", "%s /*+ OPTIONS('snapshot-id'='%d') */");

  private final String element;
  private final String atSnapshot;

  Engine(String element, String atSnapshot) {
    this.element = element;
    this.atSnapshot = atSnapshot;
  }

  /** A map's value, or a list's element counted from 1. */
  String element(String collection, String key) {
    return element.formatted(collection, key);
  }

  String atSnapshot(String table, long snapshot) {
    return atSnapshot.formatted(table, snapshot);
  }
}

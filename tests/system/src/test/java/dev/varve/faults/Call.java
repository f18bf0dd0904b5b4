package dev.varve.faults;

import dev.varve.testing.Format;
import java.util.List;
import java.util.stream.Stream;

/** One request of a run to storage or to the catalog, about a file or with an SQL statement. */
record Call(Kind kind, String subject) {
  enum Kind {
    READ_FILE,
    CREATE_FILE,
    FINISH_FILE,
    DELETE_FILE,
    READ_CATALOG,
    WRITE_CATALOG;

    /** Only Iceberg writes a file in steps. A store writes all of it or none. */
    static List<Kind> in(Format format) {
      return Stream.of(values())
          .filter(kind -> kind != FINISH_FILE || format == Format.ICEBERG)
          .toList();
    }

    boolean hasEffect() {
      return this != READ_FILE && this != READ_CATALOG;
    }
  }
}

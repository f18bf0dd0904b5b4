package dev.varve.hudi;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.VarveException;
import java.util.stream.Stream;

/** The versions of Hudi's table format that Varve writes. */
enum TableVersion {
  /** Hudi 0.14's, which Athena reads. */
  @JsonProperty("SIX")
  SIX(6, TableFolder.META + "/"),
  /** Hudi 1.1's. */
  @JsonProperty("NINE")
  NINE(9, MetaListing.NEW_TIMELINE);

  static final String PROPERTY = "hoodie.table.version";

  private final int code;
  private final String timeline;

  TableVersion(int code, String timeline) {
    this.code = code;
    this.timeline = timeline;
  }

  static TableVersion parse(String text) {
    return Stream.of(values())
        .filter(version -> text.strip().equals(String.valueOf(version.code)))
        .findFirst()
        .orElseThrow(
            () -> VarveException.wrongSettings("%s must be 6 or 9, not '%s'.", PROPERTY, text));
  }

  int code() {
    return code;
  }

  /** The folder of the instants, with its slash. */
  String timeline() {
    return timeline;
  }
}

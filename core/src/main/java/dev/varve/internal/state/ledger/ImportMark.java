package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * Marks a file of another pipeline's history, and says how its rows are read. Its rejects are read
 * in the same way when they are tried again.
 *
 * @param firstInput of the files that were imported together
 * @param endGap microseconds from a version's end to the next one's start; null if it was not said
 * @param deleted the column that marks deletes, in the files that have it
 * @param excluded patterns for the columns that are not data
 */
public record ImportMark(
    @JsonProperty("first_input") long firstInput,
    @JsonProperty("valid_from") String validFrom,
    @JsonProperty("valid_to") String validTo,
    @JsonProperty("zone") String zone,
    @JsonProperty("end_gap") @Nullable Long endGap,
    @JsonProperty("deleted") @Nullable String deleted,
    @JsonProperty("excluded") List<String> excluded)
    implements Serializable {
  /** Begins the path of an imported file, so that it is never one of the source's. */
  public static final String PREFIX = "import:";

  public ImportMark {
    excluded = List.copyOf(excluded);
  }

  public ImportMark beginningAt(long input) {
    return new ImportMark(input, validFrom, validTo, zone, endGap, deleted, excluded);
  }

  /** Whether a column only describes the version. */
  public boolean isBookkeeping(String column) {
    return Stream.of(validFrom, validTo, deleted)
            .anyMatch(own -> own != null && Names.same(own, column))
        || excluded.stream().anyMatch(pattern -> matches(pattern, column));
  }

  public static boolean matches(String pattern, String column) {
    return FilenameUtils.wildcardMatch(Names.fold(column), Names.fold(pattern));
  }
}

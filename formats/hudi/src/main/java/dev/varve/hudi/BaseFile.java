package dev.varve.hudi;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Utf8;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * A live Parquet file. Each is the only slice of its file group.
 *
 * @param ranges the least and greatest values of lookup columns, by field id
 */
record BaseFile(
    @JsonProperty("name") Name name,
    @JsonProperty("rows") long rows,
    @JsonProperty("bytes") long bytes,
    @JsonProperty("ranges") Map<Integer, Range> ranges) {
  /** Both ends are inclusive. */
  record Range(@JsonProperty("least") String least, @JsonProperty("greatest") String greatest) {
    boolean meets(Bounds bounds) {
      if (bounds.lower() instanceof Long lower && bounds.upper() instanceof Long upper) {
        return Long.parseLong(least) <= upper && lower <= Long.parseLong(greatest);
      }
      return Utf8.compare(least, bounds.upper().toString()) <= 0
          && Utf8.compare(greatest, bounds.lower().toString()) >= 0;
    }
  }

  /** What a file's path tells Hudi's readers. */
  record Name(
      @JsonProperty("partition") String partition,
      @JsonProperty("group") String group,
      @JsonProperty("instant") String instant) {
    private static final Pattern FORM = Pattern.compile("([\\w-]+?)_[\\d-]+_(\\d+)\\.parquet");

    static Name fresh(String partition, String instant) {
      return new Name(partition, UUID.randomUUID() + "-0", instant);
    }

    /** Reads any writer's path; empty if it is not a base file's. */
    static Optional<Name> of(String path) {
      return Optional.of(FORM.matcher(path.substring(path.lastIndexOf('/') + 1)))
          .filter(parts -> !path.startsWith(TableFolder.META + "/") && parts.matches())
          .map(parts -> new Name(TableFolder.partitionOf(path), parts.group(1), parts.group(2)));
    }

    /** The middle part tells a cluster's task attempts apart. */
    String file() {
      return group + "_0-0-0_" + instant + ".parquet";
    }

    String path() {
      return TableFolder.join(partition, file());
    }
  }

  DataFile inTable(TableFolder folder) {
    Location location = folder.location(name.path());
    return new DataFile(
        location.text(),
        folder.lake().file(location, bytes),
        rows,
        bytes,
        List.of(),
        0,
        name.partition(),
        Long.parseLong(name.instant()));
  }
}

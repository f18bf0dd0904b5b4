package dev.varve.delta;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.TableName;
import io.delta.kernel.exceptions.KernelException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The table properties that Varve takes, and those that steer what it writes. */
final class DeltaProperties {
  static final String VECTORS = "delta.enableDeletionVectors";
  static final String MANIFESTS = "delta.compatibility.symlinkFormatManifest.enabled";

  private static final String CHECKPOINT_INTERVAL = "delta.checkpointInterval";
  private static final String LOG_RETENTION = "delta.logRetentionDuration";
  private static final String FILE_RETENTION = "delta.deletedFileRetentionDuration";
  private static final String CLEAN_UP = "delta.enableExpiredLogCleanup";
  private static final String INDEXED_COLUMNS = "delta.dataSkippingNumIndexedCols";
  private static final String CODEC = "delta.parquet.compression.codec";

  /** Readers would otherwise look at 32 columns' statistics, and Varve's own come last. */
  static final Map<String, String> DEFAULTS = Map.of(INDEXED_COLUMNS, "-1");

  private static final List<String> SETTABLE =
      List.of(
          CHECKPOINT_INTERVAL,
          LOG_RETENTION,
          FILE_RETENTION,
          CLEAN_UP,
          INDEXED_COLUMNS,
          CODEC,
          ColumnMapping.MODE,
          MANIFESTS);
  private static final List<String> CODECS =
      List.of("zstd", "snappy", "gzip", "lz4_raw", "uncompressed");
  private static final List<String> SWITCH = List.of("true", "false");
  private static final Map<String, List<String>> CHOICES =
      Map.of(
          CODEC, CODECS, ColumnMapping.MODE, List.of("name"), MANIFESTS, SWITCH, CLEAN_UP, SWITCH);

  /** Each asks more of a commit than Varve's give. */
  private static final List<String> UNWRITABLE =
      List.of(
          "delta.appendOnly",
          "delta.enableChangeDataFeed",
          "delta.enableIcebergCompatV2",
          "delta.enableIcebergCompatV3");

  private DeltaProperties() {}

  /** The settings' properties, with Delta's own spelt as Delta does. */
  static Map<String, String> checked(Map<String, String> given) {
    Map<String, String> checked = new TreeMap<>();
    given.forEach(
        (name, value) ->
            checked.put(
                Names.fold(name).startsWith("delta.") ? settable(name, value) : name, value));
    return checked;
  }

  static void requireWritable(TableName name, Definition table) {
    for (String property : UNWRITABLE) {
      if (table.enables(property)) {
        throw VarveException.failed(
            "Varve cannot write %s while it has %s. Unset that property.", name, property);
      }
    }
  }

  static Storage storage(Definition table, Storage asked) {
    if (asked.mode() == Storage.Mode.POSITION_DELETES) {
      throw VarveException.failed(
          "Delta has no position_deletes. Set write_mode to copy_on_write or deletion_vectors.");
    }
    if (asked.mode() == Storage.Mode.DELETION_VECTORS && table.enables(MANIFESTS)) {
      throw VarveException.failed(
          "Readers of symlink manifests would see deleted rows. Set write_mode to copy_on_write, or"
              + " turn %s off.",
          MANIFESTS);
    }
    return new Storage(
        asked.modeOr(Storage.Mode.COPY_ON_WRITE),
        asked.fileBytes(),
        asked.rewriteBelow(),
        table
            .property(CODEC)
            .map(Names::fold)
            .filter(CODECS::contains)
            .orElse(asked.compression()));
  }

  static long checkpointInterval(Definition table) {
    return Long.parseLong(table.property(CHECKPOINT_INTERVAL).orElse("10"));
  }

  /** How long other engines' VACUUM leaves a removed file, for which it needs its tombstone. */
  static Duration tombstoneLife(Definition table) {
    return table.property(FILE_RETENTION).map(Kernel::interval).orElse(Duration.ofDays(7));
  }

  /** From when on the table itself asks for its versions to be kept. */
  static Instant keptSince(Definition table) {
    if (!Boolean.parseBoolean(table.property(CLEAN_UP).orElse("true"))) {
      return Instant.MIN;
    }
    return Stream.of(LOG_RETENTION, FILE_RETENTION)
        .flatMap(name -> table.property(name).stream())
        .map(text -> Instant.now().minus(Kernel.interval(text)))
        .min(Comparator.naturalOrder())
        .orElse(Instant.MAX);
  }

  private static String settable(String given, String value) {
    int index = Names.indexOf(SETTABLE, given);
    if (index < 0) {
      throw VarveException.failed(
          "Varve cannot set the property %s. Of Delta's own, it takes %s.",
          given, String.join(", ", SETTABLE));
    }
    String name = SETTABLE.get(index);
    List<String> choices = CHOICES.get(name);
    if (choices == null) {
      try {
        Kernel.checkProperty(name, value);
      } catch (KernelException | IllegalArgumentException e) {
        throw VarveException.failed(
            "The property %s cannot be '%s': %s", name, value, e.getMessage());
      }
    } else if (!Names.contains(choices, value)) {
      throw VarveException.failed(
          "The property %s cannot be '%s'. Write %s.", name, value, String.join(" or ", choices));
    }
    return name;
  }
}

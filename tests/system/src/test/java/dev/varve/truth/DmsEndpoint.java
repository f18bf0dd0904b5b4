package dev.varve.truth;

import static dev.varve.truth.DmsSetting.ADD_COLUMN_NAME;
import static dev.varve.truth.DmsSetting.BEFORE_IMAGE_OF_ALL;
import static dev.varve.truth.DmsSetting.BEFORE_IMAGE_OF_KEY;
import static dev.varve.truth.DmsSetting.CHANGE_SEQ;
import static dev.varve.truth.DmsSetting.DATE_PARTITIONS;
import static dev.varve.truth.DmsSetting.GZIP;
import static dev.varve.truth.DmsSetting.LOCAL_STAMPS;
import static dev.varve.truth.DmsSetting.PARQUET;
import static dev.varve.truth.DmsSetting.PARTITION_ZONE_EAST;
import static dev.varve.truth.DmsSetting.PARTITION_ZONE_WEST;
import static dev.varve.truth.DmsSetting.PRESERVE_TRANSACTIONS;
import static dev.varve.truth.DmsSetting.SEGMENT_FOLDERS;
import static dev.varve.truth.DmsSetting.SEGMENT_PREFIXES;
import static dev.varve.truth.DmsSetting.STREAM_POSITION;
import static dev.varve.truth.DmsSetting.TIMESTAMP_COLUMN;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Set;

/**
 * One task's settings, and the names that its files get by them.
 *
 * @param datePattern DatePartitionSequence, with its DatePartitionDelimiter
 */
record DmsEndpoint(Engine engine, Set<DmsSetting> settings, String table, String datePattern) {
  static final String SCHEMA = "shop";
  static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  static DmsEndpoint draw(String table, Chance chance) {
    Engine engine = chance.oneOf(Engine.values());
    List<String> sequence =
        chance.oneOf(
            List.of("yyyy", "MM", "dd"),
            List.of("yyyy", "MM", "dd", "HH"),
            List.of("yyyy", "MM"),
            List.of("MM", "yyyy", "dd"),
            List.of("dd", "MM", "yyyy"));
    String datePattern = String.join(chance.oneOf("/", "/", "-", "_", ""), sequence);
    return new DmsEndpoint(engine, DmsSetting.draw(engine, chance), table, datePattern);
  }

  boolean has(DmsSetting setting) {
    return settings.contains(setting);
  }

  /** Whether some files do not name their columns. */
  boolean isHeaderless() {
    return has(PRESERVE_TRANSACTIONS) || !(has(PARQUET) || has(ADD_COLUMN_NAME));
  }

  boolean hasSequence() {
    return has(CHANGE_SEQ) || has(STREAM_POSITION);
  }

  boolean hasBeforeImage() {
    return has(BEFORE_IMAGE_OF_KEY) || has(BEFORE_IMAGE_OF_ALL);
  }

  int segments() {
    return has(SEGMENT_PREFIXES) || has(SEGMENT_FOLDERS) ? 3 : 1;
  }

  /** The guide says that DMS captures none from the other two. Transaction files stay anyway. */
  boolean showsTruncates() {
    return (engine == Engine.MYSQL || engine == Engine.ORACLE) && !has(PRESERVE_TRANSACTIONS);
  }

  ZoneId stampZone() {
    return has(LOCAL_STAMPS) ? BERLIN : ZoneOffset.UTC;
  }

  ZoneId nameZone() {
    if (has(PARTITION_ZONE_WEST)) {
      return ZoneId.of("America/Phoenix");
    }
    return has(PARTITION_ZONE_EAST) ? BERLIN : ZoneOffset.UTC;
  }

  /** The zone of the times that date a change. */
  ZoneId zone() {
    return has(TIMESTAMP_COLUMN) ? stampZone() : nameZone();
  }

  String folder() {
    return SCHEMA + "/" + table;
  }

  /** Both count from 1. */
  String loadPath(int segment, int part) {
    String prefix = has(SEGMENT_PREFIXES) ? "SEGMENT" + segment + "_" : "";
    String partition = has(SEGMENT_FOLDERS) ? "p202" + segment + "/" : "";
    return "%s/%s%sLOAD%08X%s".formatted(folder(), partition, prefix, part, suffix(has(PARQUET)));
  }

  String changePath(Instant committed, Instant written) {
    if (has(PRESERVE_TRANSACTIONS)) {
      return "cdc_%s/CDC_TXN-%s%s"
          .formatted(table, format("yyyyMMddHHmmssSSS", written), suffix(false));
    }
    String dates = has(DATE_PARTITIONS) ? format(datePattern, committed) + "/" : "";
    return folder() + "/" + dates + format("yyyyMMdd-HHmmssSSS", written) + suffix(has(PARQUET));
  }

  private String suffix(boolean parquet) {
    if (parquet) {
      return ".parquet";
    }
    return has(GZIP) ? ".csv.gz" : ".csv";
  }

  private String format(String pattern, Instant time) {
    return DateTimeFormatter.ofPattern(pattern).format(time.atZone(nameZone()));
  }
}

package dev.varve.internal.state.ledger;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an input came from: one version of a file, a range of offsets in some topics, or a
 * database's copy or changes.
 *
 * @param path below the source's folder, with forward slashes
 * @param modified its modification time when it was taken
 * @param seen how it looked when its checksum was last confirmed
 * @param tables for a file that several tables share, all of them
 * @param offsets for messages from Kafka; then the path only names their topics
 * @param imported for a file of another pipeline's history, which is not the source's
 * @param position for rows from a database; then the path names the database
 * @param revision for a file of changes, how often its path had been overwritten before
 * @param rest null unless the file had grown, and only its new rows were read
 * @param skippedWith 0 unless the file was retracted without being read. Then it is the input that
 *     began its load, or else its own
 * @param shard null if the table has none, or the input may hold rows of several
 */
@JsonIgnoreProperties("file") // Release 0.1.0 also stored this, which follows from the rest.
public record Origin(
    @JsonProperty("path") String path,
    @JsonProperty("modified") long modified,
    @JsonProperty("seen") Stamp seen,
    @JsonProperty("checksum") String checksum,
    @JsonProperty("tables") List<String> tables,
    @JsonProperty("offsets") List<OffsetRange> offsets,
    @JsonProperty("position") @Nullable LogPosition position,
    @JsonProperty("revision") @JsonInclude(JsonInclude.Include.NON_DEFAULT) int revision,
    @JsonProperty("rest") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Rest rest,
    @JsonProperty("import") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable ImportMark imported,
    @JsonProperty("skipped_with") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long skippedWith,
    @JsonProperty("shard") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String shard)
    implements Serializable {
  private static final Pattern DMS_CHANGES = Pattern.compile("(\\d{8}-\\d{9,10}\\.|CDC_TXN).+");

  /** The checksum of a statement, which no file can have. */
  private static final String STATEMENT = "statement";

  public Origin(
      String path,
      long modified,
      Stamp seen,
      String checksum,
      List<String> tables,
      List<OffsetRange> offsets) {
    this(path, modified, seen, checksum, tables, offsets, null, 0, null, null, 0, null);
  }

  /**
   * Where the reading of a file that has grown went on.
   *
   * @param of the input that holds the file's first rows
   */
  public record Rest(@JsonProperty("of") long of, @JsonProperty("from_row") long fromRow)
      implements Serializable {}

  /**
   * What a listing shows of a file. While it stays the same, the file is not read again.
   *
   * @param version changes whenever the file is written, even if its clock is set back
   */
  public record Stamp(
      @JsonProperty("bytes") long bytes,
      @JsonProperty("modified") long modified,
      @JsonProperty("version") String version)
      implements Serializable {}

  /** What a person has said of the source, where its files say nothing. It has no rows. */
  public static Origin ofStatement(String path, long time) {
    return new Origin(path, time, new Stamp(0, time, ""), STATEMENT, List.of(), List.of());
  }

  public static Origin ofOffsets(List<OffsetRange> offsets, long bytes) {
    String topics =
        offsets.stream().map(OffsetRange::topic).distinct().sorted().collect(joining(", "));
    return new Origin(topics, 0, new Stamp(bytes, 0, ""), "", List.of(), offsets);
  }

  public static Origin ofPosition(String database, LogPosition position, long bytes) {
    return new Origin(database, 0, new Stamp(bytes, 0, ""), "", List.of(), List.of())
        .with(copy -> copy.position = position);
  }

  public static Origin ofImport(String path, Stamp seen, String checksum, ImportMark mark) {
    return new Origin(path, seen.modified(), seen, checksum, List.of(), List.of())
        .with(copy -> copy.imported = mark);
  }

  public Origin withChecksum(String other) {
    return with(copy -> copy.checksum = other);
  }

  /** As a later version of its file, of which perhaps only the rest is read. */
  public Origin revised(int number, @Nullable Rest read) {
    return with(
        copy -> {
          copy.revision = number;
          copy.rest = read;
        });
  }

  Origin seenAgain(String at, Stamp stamp) {
    return with(
        copy -> {
          copy.path = at;
          copy.seen = stamp;
        });
  }

  /** As another table's, whose ids are all greater by {@code shift}. */
  public Origin handedOn(long shift, List<String> otherTables, List<OffsetRange> otherOffsets) {
    return with(
        copy -> {
          copy.tables = otherTables;
          copy.offsets = otherOffsets;
          copy.rest = rest == null ? null : new Rest(rest.of() + shift, rest.fromRow());
          copy.imported =
              imported == null ? null : imported.beginningAt(imported.firstInput() + shift);
          copy.skippedWith = wasSkipped() ? skippedWith + shift : 0;
        });
  }

  /** As a version that the file no longer has, so that the file is taken again. */
  public Origin outdated() {
    return withChecksum("outdated:" + checksum).seenAgain(path, new Stamp(0, seen.modified(), ""));
  }

  /** Whether a file's name is that which DMS gives to the transactions of several tables. */
  public static boolean namesTransactions(String fileName) {
    return fileName.startsWith("CDC_TXN");
  }

  public Origin inShard(@Nullable String name) {
    return with(copy -> copy.shard = name);
  }

  public Origin skipped(long with) {
    return with(copy -> copy.skippedWith = with);
  }

  /** Whether its entry only keeps runs from taking the file, for as long as it is retracted. */
  public boolean wasSkipped() {
    return skippedWith != 0;
  }

  public boolean fromDatabase() {
    return position != null;
  }

  /** Whether it is a file of the source. */
  public boolean isFile() {
    return !fromKafka() && !fromDatabase() && !isImport() && !isStatement();
  }

  @JsonIgnore
  public boolean isStatement() {
    return checksum.equals(STATEMENT);
  }

  /** Whether it has the name that DMS gives a file of changes or of transactions. */
  public boolean hasDmsChangeName() {
    return isFile() && DMS_CHANGES.matcher(fileName()).matches();
  }

  public boolean isImport() {
    return imported != null;
  }

  public boolean fromKafka() {
    return !offsets.isEmpty();
  }

  /** Empty for all but the source's files, since only their names order changes. */
  public String fileName() {
    return isFile() ? path.substring(path.lastIndexOf('/') + 1) : "";
  }

  private Origin with(Consumer<Copy> change) {
    Copy copy = new Copy();
    change.accept(copy);
    return new Origin(
        copy.path,
        modified,
        copy.seen,
        copy.checksum,
        copy.tables,
        copy.offsets,
        copy.position,
        copy.revision,
        copy.rest,
        copy.imported,
        copy.skippedWith,
        copy.shard);
  }

  /** The parts that can differ in a copy. */
  private final class Copy {
    private String path = Origin.this.path;
    private Stamp seen = Origin.this.seen;
    private String checksum = Origin.this.checksum;
    private List<String> tables = Origin.this.tables;
    private List<OffsetRange> offsets = Origin.this.offsets;
    private @Nullable LogPosition position = Origin.this.position;
    private int revision = Origin.this.revision;
    private @Nullable Rest rest = Origin.this.rest;
    private @Nullable ImportMark imported = Origin.this.imported;
    private long skippedWith = Origin.this.skippedWith;
    private @Nullable String shard = Origin.this.shard;
  }
}

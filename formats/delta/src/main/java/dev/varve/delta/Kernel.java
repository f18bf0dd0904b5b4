package dev.varve.delta;

import static io.delta.kernel.internal.util.VectorUtils.buildArrayValue;
import static io.delta.kernel.internal.util.VectorUtils.stringStringMapValue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.data.DefaultJsonRow;
import io.delta.kernel.defaults.internal.data.DefaultRowBasedColumnarBatch;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.MaxCommitRetryLimitReachedException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.TransactionImpl;
import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.actions.Metadata;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.checkpoints.CheckpointMetaData;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.delta.kernel.internal.fs.Path;
import io.delta.kernel.internal.replay.CreateCheckpointIterator;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.internal.util.IntervalParserUtils;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Every use of Delta Kernel's internal classes, which change between its releases. Its public API
 * cannot remove a file, set a deletion vector, or add a column without column mapping.
 */
final class Kernel {
  /** An engine serves one table, so Kernel need not know, or try to parse, where that is. */
  static final String TABLE = "/table";

  private static final String APPLICATION = "varve";
  private static final Protocol LOWEST = new Protocol(1, 2);

  private Kernel() {}

  static String tableId(Snapshot snapshot) {
    return snapshot.getMetadata().getId();
  }

  static List<FileEntry> files(Engine engine, Snapshot snapshot) throws IOException {
    List<FileEntry> files = new ArrayList<>();
    try (CloseableIterator<Row> rows =
        Utils.intoRows(snapshot.getScanBuilder().build().getScanFiles(engine, true))) {
      rows.forEachRemaining(
          row ->
              files.add(
                  FileEntry.parse(json(row.getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL)))));
    }
    return files;
  }

  /** The version of Varve's latest commit. Unlike a property, it outlasts a RESTORE. */
  static Optional<Long> ownVersion(Engine engine, Snapshot snapshot) {
    return snapshot.getLatestTransactionVersion(engine, APPLICATION);
  }

  /** Fails if the table has a feature, such as a constraint, that a commit would not honour. */
  static void requireWritable(Snapshot snapshot) {
    TableFeatures.validateKernelCanWriteToTable(
        snapshot.getProtocol(), snapshot.getMetadata(), TABLE);
  }

  /**
   * Writes the version after {@code base}, with the lowest protocol that it needs. False if the log
   * has such a version already.
   */
  static boolean commit(
      Engine engine,
      @Nullable Snapshot base,
      UUID tableId,
      Definition definition,
      List<ObjectNode> actions) {
    Metadata metadata = metadata(base == null ? null : base.getMetadata(), tableId, definition);
    Optional<Protocol> protocol =
        TableFeatures.autoUpgradeProtocolBasedOnMetadata(
                metadata, List.of(), base == null ? LOWEST : base.getProtocol())
            .map(upgrade -> upgrade._1)
            .or(() -> base == null ? Optional.of(LOWEST) : Optional.empty());
    long version = base == null ? 0 : base.getVersion() + 1;
    TransactionImpl transaction =
        new TransactionImpl(
            base == null,
            new Path(TABLE),
            Optional.ofNullable((SnapshotImpl) base),
            APPLICATION,
            base == null ? Operation.CREATE_TABLE : Operation.WRITE,
            protocol,
            Optional.of(metadata),
            DefaultFileSystemManagedTableOnlyCommitter.INSTANCE,
            Optional.of(
                new SetTransaction(APPLICATION, version, Optional.of(System.currentTimeMillis()))),
            /* clustering */ Optional.empty(),
            /* retries */ Optional.of(0),
            /* log compaction */ 0,
            System::currentTimeMillis);
    Iterator<Row> rows =
        actions.stream()
            .<Row>map(action -> new DefaultJsonRow(action, SingleAction.FULL_SCHEMA))
            .iterator();
    try {
      transaction.commit(engine, CloseableIterable.inMemoryIterable(closeable(rows)));
      return true;
    } catch (MaxCommitRetryLimitReachedException e) {
      if (ExceptionUtils.getRootCause(e) instanceof FileAlreadyExistsException) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Kernel's own way would also delete old commits, and would keep the partition values of erased
   * files for a week.
   */
  static void checkpoint(Engine engine, Snapshot snapshot, Instant removedSince)
      throws IOException {
    requireWritable(snapshot);
    CreateCheckpointIterator actions =
        new CreateCheckpointIterator(engine, snapshot.getLogSegment(), removedSince.toEpochMilli());
    try (actions) {
      engine
          .getParquetHandler()
          .writeParquetFileAtomically(
              FileNames.checkpointFileSingular(snapshot.getLogPath(), snapshot.getVersion())
                  .toString(),
              actions);
    }
  }

  /** Tells readers where in the log to start. */
  static void pointAtCheckpoint(Engine engine, Snapshot snapshot, long files) throws IOException {
    new Checkpointer(snapshot.getLogPath())
        .writeLastCheckpointFile(
            engine, new CheckpointMetaData(snapshot.getVersion(), files, Optional.empty()));
  }

  /** Fails unless the value suits one of Delta's own table properties. */
  static void checkProperty(String name, String value) {
    TableConfig.validateAndNormalizeDeltaProperties(Map.of(name, value));
  }

  /** Reads {@code interval 2 weeks}. */
  static Duration interval(String text) {
    return Duration.ofMillis(IntervalParserUtils.safeParseIntervalAsMillis(text));
  }

  static String json(Row row) {
    return JsonUtils.rowToJson(row);
  }

  static ColumnarBatch batch(List<String> jsonRows, StructType schema) {
    return new DefaultRowBasedColumnarBatch(
        schema, jsonRows.stream().map(json -> JsonUtils.rowFromJson(json, schema)).toList());
  }

  static <T> CloseableIterator<T> closeable(Iterator<T> items) {
    return Utils.toCloseableIterator(items);
  }

  static String toBase85(UUID id) {
    return Base85Codec.encodeUUID(id);
  }

  static byte[] fromBase85(String text, int bytes) {
    return Base85Codec.decodeBytes(text, bytes);
  }

  private static Metadata metadata(@Nullable Metadata before, UUID tableId, Definition definition) {
    return new Metadata(
        before == null ? tableId.toString() : before.getId(),
        before == null ? Optional.empty() : before.getName(),
        before == null ? Optional.empty() : before.getDescription(),
        new Format(),
        DataTypeJsonSerDe.serializeStructType(definition.schema()),
        definition.schema(),
        buildArrayValue(definition.partitionColumns(), StringType.STRING),
        before == null ? Optional.of(System.currentTimeMillis()) : before.getCreatedTime(),
        stringStringMapValue(definition.properties()));
  }
}

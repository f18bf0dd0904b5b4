package dev.varve.internal.pipeline.source;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.state.ledger.Rejects;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The rows of a batch's inputs.
 *
 * @param malformed the {@linkplain Rejects#MALFORMED rows} that could not be decoded
 * @param rowsRead by input, malformed ones included
 * @param snapshots further inputs, for the snapshot rows that were found among events
 * @param messageKey the key that messages name, if the settings name none, and the shard's column
 * @param documents whether the rows are MongoDB's documents
 * @param schemaless whether some are events without a schema
 * @param leftOut the dotted paths of the fields that the source has, and that were not even decoded
 */
public record DecodedRows(
    List<Slice> slices,
    List<Rows> malformed,
    Map<Long, Long> rowsRead,
    List<Input> snapshots,
    List<String> messageKey,
    boolean documents,
    boolean schemaless,
    List<OriginSeen> origins,
    Set<String> leftOut)
    implements Serializable {
  public static DecodedRows rows(
      List<Slice> slices, List<Rows> malformed, Map<Long, Long> rowsRead) {
    return new DecodedRows(
        slices, malformed, rowsRead, List.of(), List.of(), false, false, List.of(), Set.of());
  }

  public DecodedRows plus(DecodedRows other) {
    Map<Long, Long> counts = new HashMap<>(rowsRead);
    other.rowsRead.forEach((input, count) -> counts.merge(input, count, Long::sum));
    return new DecodedRows(
        Stream.concat(slices.stream(), other.slices.stream())
            .sorted(comparingLong(slice -> slice.inputs().get(0).id()))
            .toList(),
        Stream.concat(malformed.stream(), other.malformed.stream()).toList(),
        counts,
        Stream.concat(snapshots.stream(), other.snapshots.stream()).toList(),
        messageKey.isEmpty() ? other.messageKey : messageKey,
        documents || other.documents,
        schemaless || other.schemaless,
        Stream.concat(origins.stream(), other.origins.stream()).toList(),
        Stream.concat(leftOut.stream(), other.leftOut.stream()).collect(toSet()));
  }

  public DecodedRows with(List<Slice> otherSlices, List<Input> otherSnapshots) {
    return new DecodedRows(
        otherSlices,
        malformed,
        rowsRead,
        otherSnapshots,
        messageKey,
        documents,
        schemaless,
        origins,
        leftOut);
  }

  public DecodedRows with(List<Slice> others, List<Rows> otherMalformed, Map<Long, Long> counts) {
    return new DecodedRows(
        others,
        otherMalformed,
        counts,
        snapshots,
        messageKey,
        documents,
        schemaless,
        origins,
        leftOut);
  }

  public DecodedRows from(OriginSeen origin) {
    return new DecodedRows(
        slices,
        malformed,
        rowsRead,
        snapshots,
        messageKey,
        documents,
        schemaless,
        Stream.concat(origins.stream(), Stream.of(origin)).toList(),
        leftOut);
  }

  public DecodedRows withKey(List<String> key) {
    return new DecodedRows(
        slices, malformed, rowsRead, snapshots, key, documents, schemaless, origins, leftOut);
  }

  /** With the names of more fields that were not even decoded. */
  public DecodedRows leavingOut(Collection<String> more) {
    return new DecodedRows(
        slices,
        malformed,
        rowsRead,
        snapshots,
        messageKey,
        documents,
        schemaless,
        origins,
        Stream.concat(leftOut.stream(), more.stream()).collect(toSet()));
  }

  /** Those rows as {@linkplain Rejects#SHAPE rejects}. Only one that was stored can have a key. */
  public Rows allMalformed() {
    return Rows.union(
        (malformed.isEmpty() ? List.of(noneMalformed()) : malformed)
            .stream()
                .map(
                    rows ->
                        rows.map(
                            (task, some) ->
                                some.columns().contains("key")
                                    ? some
                                    : some.with(
                                        SelectList.of()
                                            .with("key", Conversion.nullOf(Type.MapOf.OF_TEXT)))))
                .toList());
  }

  private static Rows noneMalformed() {
    return Rows.of(
        List.of(),
        (session, files, narrow) ->
            Rejects.MALFORMED.of(
                Sql.of(
                    """
                    SELECT 0::BIGINT AS input, 0::BIGINT AS row_no, '' AS reason, '' AS raw, '' AS layout,
                    %s AS message WHERE false\
                    """,
                    Conversion.nullOf(Rejects.MESSAGE))));
  }

  /** The fields of those slices that hold events. */
  public List<Field> eventFields() {
    return slices.stream()
        .filter(Slice::isEvents)
        .flatMap(slice -> slice.fields().stream())
        .toList();
  }
}

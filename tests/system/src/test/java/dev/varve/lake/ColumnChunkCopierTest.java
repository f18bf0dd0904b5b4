package dev.varve.lake;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.parquet.ColumnChunkCopier;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copier that declines only makes a load slower, so no test of the tables would notice. */
class ColumnChunkCopierTest {
  private static final int ROWS = 300_000;
  private static final Sql VALUES =
      Sql.of(
          "SELECT n AS id, 'note ' || n AS note, if(n %% 3 = 0, NULL, [n, -n]) AS pair FROM"
              + " range(%s) t(n)",
          number(ROWS));
  private static final Map<String, StoredField> SOURCE =
      Map.of("pair", pair(3, 4), "id", flat(1, "id"));
  private static final List<StoredField> TARGET =
      List.of(pair(11, 12), flat(13, "same"), flat(14, "id"));

  @TempDir Path folder;
  private Scratch scratch;
  private Transfers transfers;
  private DuckDb database;
  private Session session;

  @BeforeEach
  void open() {
    scratch = Scratch.under(folder);
    transfers = new Transfers();
    long bytes = 512L << 20;
    database =
        new DuckDb(
            bytes,
            1,
            scratch.next(""),
            bytes,
            new RemoteReads(scratch.newFolder(), bytes, transfers));
    session = database.session(scratch);
  }

  @AfterEach
  void close() {
    session.close();
    database.close();
    transfers.close();
    scratch.close();
  }

  /** DuckDB's row groups can pass the length that it is asked for. */
  @ParameterizedTest
  @ValueSource(ints = {10_000, 122_880, 200_000})
  void copiesColumnsUnderTheirNewIdsWhateverTheRowGroups(int rowGroupRows) {
    List<NewFile> made =
        copy(source(VALUES, Sql.of("COMPRESSION zstd, ROW_GROUP_SIZE %s", number(rowGroupRows))));

    assertThat(made).singleElement().returns((long) ROWS, NewFile::rows);
    Sql file = literal(made.get(0).handle().path().toString());
    assertThat(
            session.count(
                Sql.of("(FROM %s EXCEPT ALL SELECT pair, 7, id FROM (%s))", file, VALUES)))
        .isZero();
    assertThat(session.count(file)).isEqualTo(ROWS);
    assertThat(
            session.list(
                Sql.of("SELECT name || field_id FROM parquet_schema(%s) WHERE field_id > 0", file),
                row -> row.getString(1)))
        .containsExactlyInAnyOrder("pair11", "element12", "same13", "id14");
  }

  @Test
  void declinesAFileWithAnotherCodec() {
    assertThat(copy(source(VALUES, Sql.of("COMPRESSION snappy")))).isEmpty();
  }

  @Test
  void declinesAColumnOfAnotherType() {
    Sql narrower = Sql.of("SELECT * REPLACE (id::INTEGER AS id) FROM (%s)", VALUES);

    assertThat(copy(source(narrower, Sql.of("COMPRESSION zstd")))).isEmpty();
  }

  private NewFile source(Sql query, Sql options) {
    Path file = scratch.next(".parquet");
    session.execute(
        Sql.of(
            "COPY (%s) TO %s (%s, FIELD_IDS {id: 1, note: 2, pair: {__duckdb_field_id: 3, element:"
                + " 4}})",
            query, literal(file.toString()), options));
    return new NewFile(new FileHandle.Local(file), ROWS, file.toFile().length(), List.of());
  }

  private List<NewFile> copy(NewFile source) {
    FileShape shape =
        new FileShape(TARGET, List.of(), Storage.DEFAULT, FileShape.Partitioning.by(List.of()));
    return new ColumnChunkCopier(
            session,
            shape,
            SOURCE,
            rows ->
                Sql.of(
                    "SELECT NULL::BIGINT[] AS pair, 7::BIGINT AS same, NULL::BIGINT AS id FROM"
                        + " range(%s)",
                    number(rows)))
        .of(List.of(source.staged()));
  }

  private static StoredField flat(int id, String name) {
    return new StoredField(id, name, Scalar.LONG, List.of());
  }

  private static StoredField pair(int id, int elementId) {
    return new StoredField(
        id, "pair", new Type.ListOf(Scalar.LONG), List.of(flat(elementId, "element")));
  }
}

package dev.varve.internal.pipeline.source.files.parquet;

import static dev.varve.internal.base.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowGroupSplitterTest {
  @RegisterExtension static final InMemory DATABASE = new InMemory();

  private static final Sql EVERY_KIND =
      Sql.of(
          """
          SELECT range AS id, range::INT AS small, range % 3 = 0 AS flag, range / 7 AS ratio,
                 (range / 3)::FLOAT AS part, range::DECIMAL(30, 2) AS amount, NULL::VARCHAR AS nothing,
                 'kind ' || range % 4 AS kind,
                 CASE WHEN range % 5 > 0 THEN repeat(md5(range::VARCHAR), range * 12) END AS body,
                 CASE WHEN range % 7 > 0 THEN [{'n': nullif(n, 1), 'tags': range(n)} FOR n IN range(range % 4)] END AS items,
                 MAP {'a': range % 2 = 0, 'b': NULL} AS flags
          FROM range(301)\
          """);

  private final Session session = DATABASE.session();

  @ParameterizedTest
  @CsvSource({
    "uncompressed, V1, 0",
    "snappy, V1, 1000",
    "gzip, V2, 10",
    "zstd, V2, 0",
    "lz4_raw, V1, 10"
  })
  void splitRowsKeepTheirValuesAndOrder(String codec, String version, int dictionary)
      throws IOException {
    Path file =
        write(
            EVERY_KIND,
            Sql.of(
                ", COMPRESSION %s, PARQUET_VERSION %s, DICTIONARY_SIZE_LIMIT %s,"
                    + " DATA_PAGE_SIZE_LIMIT 3000000",
                literal(codec), literal(version), Sql.number(dictionary)));

    Path split = fit(file);

    assertThat(rowGroups(file)).isEqualTo(1);
    assertThat(rowGroups(split)).isEqualTo(2);
    assertThat(rows(split)).isEqualTo(rows(file));
  }

  @Test
  void aValueThatADictionaryHasOnceCountsForEachRow() throws IOException {
    Path file =
        write(
            Sql.of("SELECT repeat('x', 100000) FROM range(200)"),
            Sql.of(", DICTIONARY_SIZE_LIMIT 10"));

    assertThat(rowGroups(fit(file))).isEqualTo(3);
  }

  @Test
  void narrowRowsAreReadInPlace() throws IOException {
    Path file =
        write(
            Sql.of("SELECT md5(range::VARCHAR), 'kind ' || range % 9 FROM range(50000)"),
            Sql.EMPTY);

    assertThat(fit(file)).isEqualTo(file);
  }

  @Test
  void aDamagedFileIsLeftForDuckDbToName() throws IOException {
    Path file = write(EVERY_KIND, Sql.of(", COMPRESSION gzip"));
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, bytes.length / 2, bytes.length / 2 + 2000, (byte) 0xff);
    Files.write(file, bytes);

    assertThat(fit(file)).isEqualTo(file);
  }

  @Test
  void aRowThatCannotFitIsNamed() {
    Path file =
        write(Sql.of("SELECT repeat('x', [1, 20000000, 1][range + 1]) FROM range(3)"), Sql.EMPTY);

    assertThatThrownBy(() -> fit(file)).hasMessageContainingAll("row 2 takes 20 MB", "--memory");
  }

  private Path fit(Path file) throws IOException {
    return new RowGroupSplitter(session.rowSizes(), session.scratch()).fit(file);
  }

  private Path write(Sql query, Sql options) {
    Path file = session.scratch().next(".parquet");
    session.execute(
        Sql.of("COPY (%s) TO %s (FORMAT parquet%s)", query, literal(file.toString()), options));
    return file;
  }

  private long rowGroups(Path file) {
    return session.number(
        Sql.of("SELECT num_row_groups FROM parquet_file_metadata(%s)", Sql.files(List.of(file))));
  }

  private List<String> rows(Path file) {
    return session.list(
        Sql.of(
            "SELECT md5(to_json(t)) FROM read_parquet(%s, file_row_number = true) t ORDER BY"
                + " file_row_number",
            Sql.files(List.of(file))),
        row -> row.getString(1));
  }
}

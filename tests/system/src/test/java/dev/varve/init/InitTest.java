package dev.varve.init;

import static dev.varve.init.Shop.init;
import static dev.varve.init.Shop.table;
import static dev.varve.testing.Command.varve;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Draft;
import dev.varve.ExitStatus;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Traces;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What init sees in the files themselves. */
class InitTest {
  @TempDir Path folder;

  @Test
  void guessedKeyIsACommentUntilAPersonTakesIt() {
    Pipeline items =
        Pipeline.in(folder)
            .write(
                "items/a.csv",
                "operation,id,name,transaction_time\nINSERT,1,bolt,1.3.2024 10:00:00\n");

    Draft draft = init(items);

    assertThat(table(draft, "main.items").proposedKey()).containsExactly("id");
    assertThat(items.run().exitStatus()).isEqualTo(ExitStatus.FAILED);
    Folders.write(items.settingsFile(), draft.yaml().replace("# key: ", "key: "));
    assertThat(items.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(items.lake().lines("main.items", "id", "_changed_at"))
        .containsExactly("1 | 2024-03-01T10:00:00Z");
  }

  @Test
  void personalColumnsAreSuggestedForPrivacySettings() {
    Pipeline source =
        Pipeline.in(folder)
            .write(
                "items/a.csv",
                "Op,id,passwordHash,Email"
                    + " Address,email_verified,address_id,tax_id,microphone,BI_id\n"
                    + "I,1,hunter2,a@b.c,true,5,12,x,\n");

    Draft draft = init(source);

    assertThat(table(draft, "main.items").personalColumns())
        .containsExactly("passwordHash", "tax_id", "Email Address");
    assertThat(draft.yaml()).contains("# hash_columns: [\"Email Address\"]");
    Folders.write(
        source.settingsFile(), draft.yaml().replaceAll("# (key|exclude_columns): ", "$1: "));
    assertThat(source.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(Traces.of("hunter2", source.lakeFolder())).isEmpty();
  }

  @Test
  void dataColumnsAreNotTakenForTheCapturesTime() {
    Pipeline source =
        Pipeline.in(folder)
            .write(
                "payments/LOAD00000001.csv",
                "transaction_time,id\n2023-01-01 10:00:00.000000,1\n2024-03-01 10:00:00.000000,2\n")
            .write("posts/a.csv", "Op,updated_at,id\nI,2024-03-01 10:00:00.000000,1\n")
            .write("sales/a.csv", "Op,id,transaction_time\nI,1,2024-03-01 10:00:00\nD,1,\n");

    Draft draft = init(source);

    assertThat(draft.tables()).hasSize(3).map(Draft.Table::time).containsOnlyNulls();
    assertThat(draft.yaml()).contains("# row_time: updated_at");
  }

  @Test
  void parquetShowsItsColumnsAndALargeFileOnlyItsFooter() throws SQLException {
    Pipeline source = Pipeline.in(folder);
    Folders.create(source.sourceFolder().resolve("lines"));
    Folders.create(source.sourceFolder().resolve("large"));
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duckdb.createStatement()) {
      sql.execute(
          """
          COPY (SELECT 'U' AS Op, '2024-03-01 10:00:00.000000' AS stamp, 1 AS a, 2 AS b, [3] AS c,
                  '2024' || repeat('0', 31) AS position, NULL::INT AS BI_a, NULL::INT AS BI_b)
            TO '%1$s/lines/20240301-100100000.parquet';
          COPY (SELECT '' AS position, i AS id, repeat(md5(i::VARCHAR), 32) AS filler FROM range(9000) t(i))
            TO '%1$s/large/LOAD00000001.parquet' (COMPRESSION uncompressed)
          """
              .formatted(source.sourceFolder()));
    }

    Draft draft = init(source);

    assertThat(source.sourceFolder().resolve("large/LOAD00000001.parquet").toFile().length())
        .isGreaterThan(8 << 20);
    assertThat(table(draft, "main.lines").time()).isEqualTo("stamp");
    assertThat(table(draft, "main.lines").proposedKey()).containsExactly("a", "b");
    assertThat(table(draft, "main.large").columns()).containsExactly("position", "id", "filler");
    assertThat(draft.tables()).map(Draft.Table::sequence).containsOnly(List.of("position"));
  }

  @Test
  void eventsAndTransactionFilesGoToTheTablesThatTheyName() {
    String event =
        "{\"op\":\"c\",\"after\":{\"id\":1,\"name\":\"bolt\"},\"source\":{\"schema\":\"shop\",\"table\":\"%s\",\"ts_ms\":1}}\n";
    Pipeline source =
        Pipeline.in(folder)
            .write(
                "topic/a.json",
                "{\"id\":1}\t" + event.formatted("keyed") + event.formatted("plain"))
            .write("cdc/CDC_TXN-20240301100000000.csv", "I,parts,shop,1,bolt\n");

    assertThat(init(source).tables())
        .map(table -> table.name() + table.key() + table.columns())
        .containsExactly(
            "shop.keyed[id][id, name]", "shop.parts[][field_1, field_2]", "shop.plain[][id, name]");
  }

  @Test
  void onlyTheStartOfALargeFileIsRead() throws IOException {
    Pipeline source = Pipeline.in(folder);
    Folders.create(source.sourceFolder().resolve("notes"));
    try (OutputStream out =
        new GZIPOutputStream(
            Files.newOutputStream(source.sourceFolder().resolve("notes/LOAD00000001.csv.gz")))) {
      out.write("note_id,body\n".getBytes(UTF_8));
      for (int id = 0; id < 100; id++) {
        out.write((id + ",\"" + "a line\n".repeat(2000) + "\"\n").getBytes(UTF_8));
      }
    }

    Draft.Table notes = table(init(source), "main.notes");

    assertThat(notes.proposedKey()).containsExactly("note_id");
    assertThat(notes.todo()).singleElement().asString().startsWith("Set its 'key'");
  }

  @Test
  void commandNeverReplacesAFileUnasked() {
    Pipeline shop = Shop.in(folder);
    Path file = shop.settingsFile();
    Object[] init = {
      "init", "-c", file, "--from", shop.sourceFolder(), "--schema", Shop.schema("mysql.sql")
    };
    Folders.write(file, "# mine");

    Command refused = varve(init);
    Command printed = varve(ArrayUtils.add(init, "--print"));

    assertThat(refused.status()).isEqualTo(2);
    assertThat(refused.err()).contains("--force");
    assertThat(file).hasContent("# mine");
    assertThat(varve(ArrayUtils.add(init, "--force")).err()).contains("2 tables, ready to run");
    assertThat(file).hasContent(printed.out()).content().contains("path: raw\n", "path: lake\n");
  }
}

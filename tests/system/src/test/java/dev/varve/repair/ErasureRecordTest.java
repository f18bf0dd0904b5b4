package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import dev.varve.DropOptions;
import dev.varve.EraseOptions;
import dev.varve.Receipt;
import dev.varve.testing.Command;
import dev.varve.testing.Format;
import dev.varve.testing.Hashes;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The record of erasures: under a hash key, beside privacy settings, and in another lake. */
@Tag("slow")
class ErasureRecordTest extends Story {
  private static final String HEADER = "Op,ts,id,email,note";
  private static final String ADA = "ada@secret.example";

  @BeforeEach
  void people() {
    file("items/a.csv", HEADER, "I,2024-03-01,1," + ADA + ",secret", "I,2024-03-01,2,bo@x,fine");
  }

  @Test
  void aKeyThatIsSetLaterLeavesNoHashToTestAGuessAgainst() {
    run();
    varve().erase("items", List.of(Map.of("id", "2")));
    erase();
    List<String> salted = query("select hash from varve.erasures where hash is not null");
    String salt =
        query("select distinct salt from varve.erasures where table_name = '*' and kind = 'key'")
            .get(0);
    assertThat(salted)
        .contains(
            Hashing.sha256().hashString(salt + "string:" + ADA, StandardCharsets.UTF_8).toString());

    pipeline.hashKey(Hashes.KEY);
    file(
        "items/b.csv",
        HEADER,
        "I,2024-03-02,3," + ADA + ",secret",
        "U,2024-03-02,2,bo@x,back",
        "I,2024-03-02,4,cy@x,");
    run();

    assertThat(mirror("id")).containsExactly("4");
    assertThat(salted)
        .allSatisfy(hash -> assertThat(Traces.of(hash, pipeline.lakeFolder())).isEmpty());
    assertThat(Traces.of(Hashes.KEY, pipeline.lakeFolder())).isEmpty();
  }

  @Test
  void anotherKeyStopsOnlyTheTablesThatHaveTheColumn() {
    pipeline.hashKey(Hashes.KEY);
    file("parts/a.csv", "ts,id", "2024-03-01,1");
    run();
    erase();
    file("items/b.csv", HEADER, "I,2024-03-02,3," + ADA + ",secret");
    file("parts/b.csv", "ts,id", "2024-03-02,2");

    pipeline.hashKey("another");
    assertThat(failingRun())
        .contains("main.items", "another lake.hash_key")
        .doesNotContain("main.parts");
    assertThat(query("select id from parts")).containsExactly("1", "2");
    pipeline.hashKey(Hashes.KEY);
    run();
    assertThat(mirror("id")).containsExactly("2");
  }

  @Test
  void aPlainValueIsFoundWhereItIsHashedAndWhereItIsNot() {
    pipeline
        .hashKey(Hashes.KEY)
        .settings(
            "defaults: {key: id, time: ts}\n"
                + "tables: {items: {hash_columns: [email]}, logins: {key: email, hash_columns:"
                + " [email]}}");
    file(
        "logins/a.csv",
        "ts,email,note",
        "2024-03-01," + ADA + ",secret",
        "2024-03-01,bo@x,fine",
        "2024-03-01,cy@x,fine");
    file("notes/a.csv", HEADER, "I,2024-03-01,1," + ADA + ",secret");
    run();
    assertThat(varve().explain("logins", Map.of("email", "bo@x")).toString())
        .contains("logins/a.csv");
    assertThat(varve().explain("logins", Map.of("email", Hashes.of("bo@x"))).toString())
        .contains("logins/a.csv");

    assertThat(erase().tables()).extracting(Receipt.Table::mirrorRows).containsExactly(1L, 1L, 1L);
    varve().erase(EraseOptions.from("logins", List.of(Map.of("email", "bo@x"))));
    file(
        "logins/b.csv", "ts,email,note", "2024-03-02," + ADA + ",secret", "2024-03-02,bo@x,secret");
    run();

    assertThat(query("select email from logins__changes")).containsExactly(Hashes.of("cy@x"));
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertThat(Traces.of(Hashes.of(ADA), pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "key: id, hash_columns: [email]",
        "key: id, exclude_columns: [email]",
        "mode: append, compute: {email: 'email[1]'}"
      })
  void aValueStaysErasedWhenItsColumnIsHiddenLater(String settings) {
    run();
    erase();
    varve().drop("items", DropOptions.defaults());
    pipeline.hashKey(Hashes.KEY).inTasksOf("1KB");
    table("time: ts, " + settings);
    file("items/b.csv", HEADER, "U,never,3," + ADA + ",secret", "U,never,4,cy@x,fine");
    file(
        "items/c.csv", HEADER + ",BI_email,BI_note", "U,2024-03-03,1,di@x,next," + ADA + ",secret");
    run();

    assertThat(history("id", "note")).containsExactly("1 | next | 3..", "2 | fine | 1..");
    assertThat(query("select row from varve.rejects")).containsExactly("3");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @Test
  void aValueStaysErasedWhenARebuildHashesItsColumn() {
    run();
    erase();
    pipeline.hashKey(Hashes.KEY);
    table("key: id, time: ts, hash_columns: [email]");
    assertThat(Command.varve("rebuild", "items", "--yes", "-c", pipeline.settingsFile()).status())
        .isZero();
    file(
        "items/b.csv",
        HEADER,
        "I,2024-03-02,3," + ADA + ",secret",
        "U,2024-03-02,1,__debezium_unavailable_value,secret");
    run();

    assertThat(history("id")).containsExactly("2 | 1..");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @Test
  void aNewLakeTakesTheRecordBeforeItsFirstRunOrAfterIt() throws IOException {
    pipeline.hashKey(Hashes.KEY);
    file("items/b.csv", HEADER, "I,2024-03-02,3,cy@x,fine");
    run();
    erase();
    varve().erase("items", List.of(Map.of("id", "3")));
    Path exported = folder.resolve("erasures.jsonl");
    assertThat(Command.varve("erase", "--export", exported, "-c", pipeline.settingsFile()).status())
        .isZero();
    assertThat(exported).content().doesNotContain(ADA);

    for (boolean first : List.of(true, false)) {
      pipeline =
          Pipeline.in(folder.resolve("next-" + first), Format.DELTA).source("{path: ../raw}");
      table("key: id, time: ts");
      Object[] words = {"erase", "--import", exported, "--yes", "-c", pipeline.settingsFile()};
      assertThat(Command.varve(words).err()).contains("Give this lake the same key");
      pipeline.hashKey(Hashes.KEY);
      if (!first) {
        run();
      }
      assertThat(Command.varve(words).status()).isZero();
      if (first) {
        run();
      }
      assertThat(mirror("id")).containsExactly("2");
      assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    }

    Files.writeString(exported, Files.readAllLines(exported).get(0) + "\n{\"table\": \"*\"}\n");
    assertThatThrownBy(() -> varve().erase(EraseOptions.importing(exported)))
        .hasMessageContaining("Line 2");
  }

  private Receipt erase() {
    Receipt receipt = varve().erase(EraseOptions.everywhere(List.of(Map.of("email", ADA))));
    assertThat(receipt.problems()).isEmpty();
    return receipt;
  }
}

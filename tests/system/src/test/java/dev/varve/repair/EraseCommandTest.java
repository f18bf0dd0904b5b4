package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.ExitStatus;
import dev.varve.testing.Command;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the command asks, refuses and reports. */
class EraseCommandTest extends Story {
  private static final String ADA = "email=ada@secret.example";

  @BeforeEach
  void people() {
    String row = "2024-03-01,1,ada@secret.example";
    file("items/a.csv", "ts,id,email", row, "2024-03-01,2,bo@x", "never,3,ada@secret.example");
    file("notes/a.csv", "ts,id,email", row);
    run();
  }

  @Test
  void aValueThatWasNeverSeenNeedsMoreThanYes() throws IOException {
    Path values = Files.writeString(folder.resolve("v.csv"), "email\nbo@x\ntypo@x\n");

    assertThat(
            List.of(erase("items", "id=9", "--yes"), erase("--everywhere", "emial=bo@x", "--yes")))
        .allSatisfy(refused -> assertThat(refused.err()).contains("never seen", "--even-if-unseen"))
        .allSatisfy(
            refused -> assertThat(refused.status()).isEqualTo(ExitStatus.WRONG_SETTINGS.code()));
    assertThat(erase("items", "--keys", values, "--yes").err()).contains("never seen entry 2");
    assertThat(erase("items", "emial=bo@x", "--yes").err()).contains("no column 'emial'", "email");
    assertThat(erase("--everywhere", "email=", "--yes").err()).contains("is empty");
    assertThat(mirror("id")).containsExactly("1", "2");

    assertThat(erase("items", "id=9", "--yes", "--even-if-unseen").status()).isZero();
    assertThat(erase("items", "id=9", "--yes").status()).as("it has been erased before").isZero();
    file("items/b.csv", "ts,id", "2024-03-02,9");
    run();
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void theReceiptSaysWhatWentFromWhereButNotTheValue() throws IOException {
    Command preview = erase("--everywhere", ADA, "--dry-run", "--json");
    assertThat(mirror("id")).containsExactly("1", "2");
    Command done = erase("--everywhere", ADA, "--table", "items", "--yes", "--json");

    JsonNode tables = new ObjectMapper().readTree(done.out()).get("tables");
    assertThat(tables)
        .containsExactly(new ObjectMapper().readTree(preview.out()).get("tables").get(0));
    assertThat(done.err())
        .startsWith("main.items: found")
        .contains(
            "main.items: erased 1 mirror row, 1 version, 1 changelog row and 1 reject.",
            "items/a.csv");
    assertThat(preview.err()).contains("main.notes: would erase 1 mirror row");
    assertThat(List.of(preview, done).toString()).doesNotContain("secret");
    assertThat(query("select id from notes")).containsExactly("1");
  }

  private Command erase(Object... words) {
    return Command.varve(
        Stream.concat(Stream.of("erase", "-c", pipeline.settingsFile()), Stream.of(words))
            .toArray());
  }
}

package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Hashes;
import dev.varve.testing.PurgeStory;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rejects on which privacy settings have acted are tried again, and corrected. */
@Tag("slow")
class ProtectedRejectsTest extends PurgeStory {
  private static final String HEADER = "Op,ts,id,email,nino,n";
  private static final String SETTINGS =
      "hash_columns: email, exclude_columns: nino, compute: {n: n + 1}";

  private String reject(String line) {
    privacy(SETTINGS);
    file("items/a.csv", HEADER, "I,2024-03-01,1,a,b,1", line);
    run();
    return query("select raw from varve.rejects").get(0);
  }

  private void assertApplied(String email) {
    assertThat(mirror("id", "email", "n")).contains("2 | " + Hashes.of(email) + " | 6");
    assertThat(query("from varve.rejects")).isEmpty();
    assertThat(traces()).isEmpty();
  }

  @Test
  void oneWithoutTextStandsUntilItsLineIsGiven() {
    assertThat(reject("I,2024-03-01,2,planted1,planted,5,more")).isEqualTo("NULL");
    String rejects = "select row, reason, raw from varve.rejects";
    List<String> before = query(rejects);

    sound(varve().retry(List.of(), null));
    privacy(SETTINGS + ", time_zone: '+01:00'");
    sound(rebuild());
    assertThat(query(rejects)).isEqualTo(before);

    sound(retry(3, "I,2024-03-01,2,planted1,planted,5"));
    assertApplied("planted1");
  }

  @Test
  void oneWithoutTextKeepsItsKey() {
    privacy("compute: {n: 'n::INTEGER'}");
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-01,1,1", "2024-03-01,2,2", "2024-03-01,3,3");
    run();
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-02,1,1", "2024-03-02,2,planted");
    run();
    privacy("compute: {n: 'n::INTEGER'}, time_zone: '+01:00'");

    sound(rebuild());

    assertThat(mirror("id")).containsExactly("1", "2");
    assertThat(query("select key['id'], raw from varve.rejects")).containsExactly("2 | NULL");
  }

  @Test
  void anEditLeavesTheOtherFieldsAsTheyAre() {
    sound(retry(3, reject("I,never,2,planted1,planted,5").replace("never", "2024-03-01")));

    assertApplied("planted1");
  }

  @Test
  void aValueThatAnEditChangesIsTheSources() {
    String text = reject("I,never,2,planted1,planted,9").replace("never", "2024-03-01");

    assertThat(problems(retry(3, text.replace(Hashes.of("planted1"), Hashes.of("other")))))
        .contains("looks like a hash");
    sound(
        retry(
            3,
            text.replace(Hashes.of("planted1"), "planted2")
                .replace("\"10\"", "\"5\",\"nino\":\"planted\"")));

    assertApplied("planted2");
  }

  @Test
  void theSourcesLineCorrectsOneThatHasText() {
    reject("I,never,2,planted1,planted,5");

    sound(retry(3, "I,2024-03-01,2,planted2,planted,5"));

    assertApplied("planted2");
  }

  @Test
  void textFromCsvWidensItsColumnAsItWouldHaveAtFirst() {
    privacy("exclude_columns: nino");
    file("items/a.csv", "Op;ts;id;nino;n", "I;2024-03-01;1;x;1", "I;2024_03_02;2;x;1,25");
    run();
    privacy("exclude_columns: nino, time_format: '%Y_%m_%d'");

    sound(varve().retry(List.of(), null));

    assertThat(query("select n from items")).containsExactly("1.00", "1.25");
  }

  @Test
  void oneFromOutsideTheFilterStillDeletesItsKey() {
    privacy("where: n < 5");
    file("items/a.csv", "Op,ts,id,n", "I,2024-03-01,1,1", "U,2024_03_02,1,7");
    run();
    privacy("where: n < 5, time_format: '%Y_%m_%d'");

    sound(varve().retry(List.of(), null));

    assertThat(history("id", "n")).containsExactly("1 | 1 | 1..2");
  }
}

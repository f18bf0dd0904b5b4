package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Erasure;
import dev.varve.testing.Story;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An erasure takes the key that was named, and nothing of any other. */
@Tag("slow")
class ExactErasureTest extends Story {
  private static final String HEADER = "Op,ts,id,v";
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final List<String> TWINS =
      List.of("7", "7.0", "7.00", "007", " 7", "a", "A", "a,b");

  @ParameterizedTest
  @ValueSource(strings = {"7", "7.0", " 7", "a"})
  void twinsOfATextKeyStayInTablesRejectsAndLaterInput(String gone) {
    twins("a.csv", 1);
    run();

    Erasure erasure = erase(gone);
    twins("b.csv", 2);
    run();

    assertThat(erasure).returns(1L, Erasure::changelogRows).returns(2L, Erasure::rejects);
    assertThat(mirror("id", "v"))
        .containsExactlyInAnyOrderElementsOf(
            TWINS.stream().filter(id -> !id.equals(gone)).map(id -> id + " | 2").toList());
    assertThat(query("select count(*) from varve.rejects"))
        .containsExactly("" + 4 * (TWINS.size() - 1));
  }

  @Test
  void eachPartOfACompositeKeyIsMatchedByItsOwnType() {
    table("key: [n, id], time: ts, columns: {n: 'decimal(5,2)'}");
    file("items/a.csv", "Op,ts,n,id", "I,2024-03-01,7,1.1", "I,2024-03-01,7,1.10");
    run();

    varve().erase("items", List.of(Map.of("n", "7.0", "id", "1.10")));

    assertThat(mirror("n", "id")).containsExactly("7.00 | 1.1");
    assertVerified();
  }

  @Test
  void beforeImageThatNamesATwinStillEndsIt() {
    file(
        "items/a.csv",
        "Op,ts,id,BI_id",
        "I,2024-03-01,1.1,",
        "I,2024-03-01,1.10,",
        "U,2024-03-02,x,1.10");
    run();

    erase("1.1");

    assertThat(history("id")).containsExactly("1.10 | 1..2", "x | 2..");
    assertVerified();
  }

  @Test
  void numberStaysErasedInAWiderTypeAndAsText() {
    file("items/a.csv", HEADER, "I,2024-03-01,7,x", "I,2024-03-01,8,x");
    run();
    erase("7");

    parquet("items/b.parquet", "SELECT 'U' AS Op, DATE '2024-03-02' AS ts, 7.00 AS id, 'y' AS v");
    run();
    file("items/c.csv", HEADER, "I,2024-03-03,7,z", "I,2024-03-03,7.00,z", "I,2024-03-03,007,z");
    run();

    assertThat(mirror("id")).containsExactly("007", "8");
    assertVerified();
  }

  @Test
  void numberStaysErasedAsItWasWritten() {
    table("key: id, time: ts, columns: {id: long}");
    file("items/a.csv", HEADER, "I,2024-03-01,007,x", "I,2024-03-01,008,x", "U,2024-03-02,07");
    run();
    assertThat(erase("7").rejects()).isOne();

    table("key: id, time: ts, columns: {id: string}");
    file("items/b.csv", HEADER, "U,2024-03-02,007,y", "I,2024-03-02,0007,y");
    run();

    assertThat(mirror("id")).containsExactly("0007", "008");
  }

  @Test
  void dateStaysErasedAsATimestamp() {
    String row = "SELECT 'I' AS Op, DATE '2024-03-01' AS ts, unnest([%s]) AS id";
    parquet("items/a.parquet", row.formatted("DATE '2020-01-01'"));
    run();
    erase("2020-01-01");

    parquet(
        "items/b.parquet",
        row.formatted("TIMESTAMP '2020-01-01', TIMESTAMP '2020-01-01 10:00:00'"));
    run();

    assertThat(query("select id::varchar from items")).containsExactly("2020-01-01 10:00:00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "3", "1 2", "2 1", "3 1"})
  void keysInAChainOfChangesKeepWhatTheyInherited(String erased) {
    String header = "Op,ts,id,v,w,BI_id";
    file(
        "items/a.csv",
        header,
        "I,2024-03-01,1,big,a,",
        "U,2024-03-02,2," + UNAVAILABLE + ",b,1",
        "U,2024-03-03,3," + UNAVAILABLE + ",c,2");
    run();
    List<String> gone = List.of(erased.split(" ", -1));

    gone.forEach(this::erase);
    assertVerified();
    file("items/b.csv", header, "U,2024-03-04,3," + UNAVAILABLE + ",d,3");
    run();

    List<String> kept =
        Stream.of(
                "1 | big | a | 1..2",
                "2 | big | b | 2..3",
                "3 | big | c | 3..4",
                "3 | big | d | 4..")
            .filter(version -> !gone.contains(version.substring(0, 1)))
            .toList();
    assertThat(history("id", "v", "w")).isEqualTo(kept);
    sound(varve().rebuild(List.of("items")));
    assertThat(history("id", "v", "w")).isEqualTo(kept);
    assertVerified();
  }

  /** For each key a good row, one whose time is bad, and one that is too short to be read. */
  private void twins(String name, int day) {
    Stream<String> rows =
        TWINS.stream()
            .map(id -> id.contains(",") ? '"' + id + '"' : id)
            .flatMap(
                id ->
                    Stream.of(
                        "U,2024-03-0%d,%s,%1$d".formatted(day, id),
                        "U,never," + id + ",0",
                        "U,2024-03-01," + id));
    file("items/" + name, Stream.concat(Stream.of(HEADER), rows).toArray(String[]::new));
  }

  @CanIgnoreReturnValue
  private Erasure erase(String id) {
    return varve().erase("items", List.of(Map.of("id", id)));
  }
}

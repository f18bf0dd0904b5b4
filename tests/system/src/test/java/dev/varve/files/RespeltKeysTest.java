package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole numbers in a key, which a spreadsheet or a script has written another way. */
class RespeltKeysTest extends Story {
  @ParameterizedTest
  @CsvSource({"1,1.0,true", "1,' 1',false", "1.00,1,true"})
  void aKeyThatIsWrittenAnotherWayWaitsForItsType(String first, String second, boolean runBetween) {
    file("items/a.csv", "ts,id,name", "2024-03-01," + first + ",old");
    if (runBetween) {
      run();
    }
    file("items/b.csv", "ts,id,name", "2024-03-02," + second + ",new");
    assertThat(failingRun()).contains("'" + second + "' in items/b.csv", "id: long");

    table("key: id, time: ts, columns: {id: long}");
    if (first.contains(".")) {
      sound(varve().rebuild(List.of("items")));
    }
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | new");
  }

  @Test
  void declaredAsTextTheyAreTwoKeys() {
    table("key: id, time: ts, columns: {id: string}");
    file("items/a.csv", "ts,id", "2024-03-01,1");
    file("items/b.csv", "ts,id", "2024-03-02,1.0");
    run();
    assertThat(mirror("id")).containsExactly("1", "1.0");
  }

  @Test
  void aSourceThatHasBothFormsInOneFileIsNotAsked() {
    file("items/a.csv", "ts,id", "2024-03-01,1", "2024-03-01,1.0");
    run();
    file("items/b.csv", "ts,id", "2024-03-02,2.0");
    run();
    assertThat(mirror("id")).containsExactly("1", "1.0", "2.0");
  }
}

package dev.varve.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunReport;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A program's default locale may write other digits, or fold the letter I otherwise. */
@Isolated
class LocaleTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(Format.class)
  void tablesAreTheSameUnderArabicAndTurkish(Format format) {
    List<List<String>> english = tablesUnder("en-GB", format);

    assertThat(english.get(0)).containsExactly("1 | BIT | 1.75 | 2024-03-13");
    assertThat(english.get(1)).hasSize(3);
    assertThat(english.get(2)).hasSize(4);
    assertThat(tablesUnder("ar-EG", format)).isEqualTo(english);
    assertThat(tablesUnder("tr-TR", format)).isEqualTo(english);
  }

  private List<List<String>> tablesUnder(String language, Format format) {
    Pipeline pipeline =
        Pipeline.in(folder.resolve(language), format)
            .settings(
                "defaults: {key: id, time: TIME, time_zone: '+03:00', outputs: [MIRROR, HISTORY]}");
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(language));
    try {
      run(
          pipeline.write(
              "items/LOAD00000001.csv",
              """
              TIME,ID,TITLE,PRICE,SINCE
              2024-03-01 10:00:00,1,BIT,1.50,13.03.2024
              2024-03-01 10:00:00,2,PIN,20.25,14.03.2024
              """));
      run(
          pipeline.write(
              "items/20240302-000000000.csv",
              """
              Op,TIME,ID,TITLE,PRICE,SINCE
              U,2024-03-02 10:00:00,1,BIT,1.75,13.03.2024
              DELETE,2024-03-02 11:00:00,2,,,
              """));
    } finally {
      Locale.setDefault(before);
    }
    return List.of(
        pipeline.tables().lines("main.items", "ID", "TITLE", "PRICE", "SINCE"),
        pipeline.tables().lines("main.items__history", "ID", "PRICE", "_valid_from", "_valid_to"),
        pipeline.tables().lines("main.items__changes", "ID", "PRICE", "_op"));
  }

  private static void run(Pipeline pipeline) {
    RunReport report = pipeline.run();
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
  }
}

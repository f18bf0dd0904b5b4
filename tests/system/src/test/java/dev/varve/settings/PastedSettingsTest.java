package dev.varve.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Settings;
import dev.varve.VarveException;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings that went through a web page or a word processor. */
class PastedSettingsTest {
  @TempDir Path folder;

  static Stream<Arguments> lookAlikes() {
    return Stream.of(
        Arguments.of("memory\u00A0: 1GB", "no-break space"),
        Arguments.of("memory: 1GB\u00A0", "no-break space"),
        Arguments.of("memory: 1GB\u00A0# enough", "no-break space"),
        Arguments.of("\u00A0\u00A0path: raw", "no-break space"),
        Arguments.of("exclude: [a,\u202Fb]", "narrow no-break space"),
        Arguments.of("exclude: [\u200Ba]", "zero width space"),
        Arguments.of("exclude: \u201Cshop.*\u201D", "left double quotation mark"),
        Arguments.of("exclude: \u2013 orders", "en dash"),
        Arguments.of("tuning: {threads\uFF1A1}", "fullwidth colon"));
  }

  @ParameterizedTest
  @MethodSource("lookAlikes")
  void lookAlikeIsNamedWithItsLine(String line, String character) {
    Pipeline pipeline = Pipeline.in(folder).settings(line);

    assertThatThrownBy(() -> Settings.load(pipeline.settingsFile()))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("line 3: found a " + character);
  }

  /** YAML notices the damage on the next line, and names the damaged one too if it can. */
  @ParameterizedTest
  @CsvSource({
    "'%s|source: {path: raw}|lake: {path: lake}', line 2: mapping values are not allowed",
    "'source: {path: raw}|%s||# the lake|lake: {path: lake}', starts on line 2",
    "'source: {path: raw}|lake: {path: lake}|%s', line 3: could not find expected ':'",
    "'source: {path: raw}|lake: {path: lake}|%s|', starts on line 3"
  })
  void damagedColonIsRefusedWithALine(String lines, String words) throws IOException {
    for (String damaged : List.of("memory\uFF1A1GB", "memory:\u00A01GB")) {
      String text = lines.formatted(damaged).replace('|', '\n');
      Path file = Files.writeString(folder.resolve("varve.yaml"), text);

      assertThatThrownBy(() -> Settings.load(file))
          .isInstanceOf(VarveException.class)
          .hasMessageContaining(words);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "source: {database: {url: u, password:\u00A0hunter2}}",
        "source: {database: {url: u, password\uFF1Ahunter2}}",
        "source: {database: {url: u, password: \u201Ca,*hunter2,b\u201D}}",
        "source: {database: {url: u, password: \u201Ca, hunter2\u201D}}",
        "source: {kafka: {properties: {ssl.key.password\uFF1Ahunter2}}}",
        "source:\n  database:\n    password:\u00A0hunter2\n    url: u",
        "source:\n  database:\n    url: u\n    password\uFF1Ahunter2"
      })
  void damagedPasswordIsRefusedButNotShown(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("varve.yaml"), text);

    assertThatThrownBy(() -> Settings.load(file))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining(", line ")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void theSameCharactersAreTextInCommentsNamesAndQuotes() {
    Pipeline pipeline =
        Pipeline.in(folder)
            .write("items/a.csv", "1,2,3\n")
            .settings(
                """
                #\u00A0\u201Cpasted\u201D
                defaults: {key: id, columns: [id, unit\u00A0price, '\u201Cnet\u201D']}
                """);

    pipeline.run();

    assertThat(pipeline.lake().types("main.items"))
        .containsKeys("unit\u00A0price", "\u201Cnet\u201D");
  }
}

package dev.varve.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Settings;
import dev.varve.VarveException;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Settings that went through a web page or a word processor. */
class PastedSettingsTest {
  @TempDir Path folder;

  static Stream<Arguments> lookAlikes() {
    return Stream.of(
        Arguments.of("memory:\u00A01GB", "no-break space"),
        Arguments.of("memory\u00A0: 1GB", "no-break space"),
        Arguments.of("memory: 1GB\u00A0", "no-break space"),
        Arguments.of("memory: 1GB\u00A0# enough", "no-break space"),
        Arguments.of("\u00A0\u00A0path: raw", "no-break space"),
        Arguments.of("exclude: [a,\u202Fb]", "narrow no-break space"),
        Arguments.of("exclude: [\u200Ba]", "zero width space"),
        Arguments.of("exclude: \u201Cshop.*\u201D", "left double quotation mark"),
        Arguments.of("exclude: \u2013 orders", "en dash"),
        Arguments.of("memory\uFF1A1GB", "fullwidth colon"));
  }

  @ParameterizedTest
  @MethodSource("lookAlikes")
  void lookAlikeIsNamedWithItsLine(String line, String character) {
    Pipeline pipeline = Pipeline.in(folder).settings(line);

    assertThatThrownBy(() -> Settings.load(pipeline.settingsFile()))
        .isInstanceOf(VarveException.class)
        .hasMessageContaining("line 3 has a " + character);
  }

  @ParameterizedTest
  @CsvSource({
    "'%s|source: {path: raw}|lake: {path: lake}', 1",
    "'source: {path: raw}|%s||# the lake|lake: {path: lake}', 2",
    "'source: {path: raw}|lake: {path: lake}|%s', 3",
    "'source: {path: raw}|lake: {path: lake}|%s|', 3"
  })
  void wideColonIsNamedWhereverItsLineIs(String lines, int line) throws IOException {
    String text = lines.formatted("memory\uFF1A1GB").replace('|', '\n');
    Path file = Files.writeString(folder.resolve("varve.yaml"), text);

    assertThatThrownBy(() -> Settings.load(file))
        .hasMessageContaining("line " + line + " has a fullwidth colon");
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

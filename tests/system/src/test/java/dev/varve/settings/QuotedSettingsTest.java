package dev.varve.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.testing.Command;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Words that YAML takes for nothing, unless they are in quotes. */
class QuotedSettingsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"null", "~", "NULL", ""})
  void quotedWordIsText(String word) {
    Pipeline pipeline = withMarker("'" + word + "'", word);

    assertThat(pipeline.tables().lines("main.items", "name")).containsExactly("bolt");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "~"})
  void bareWordLeavesTheSettingUnset(String word) {
    Pipeline pipeline = withMarker(word, word);

    assertThat(pipeline.tables().lines("main.items", "name")).containsExactly(word);
  }

  @Test
  void lakeRemembersThatAWordWasQuoted() {
    Pipeline pipeline =
        Pipeline.in(folder)
            .settings("defaults: {key: \"null\", time: ts, row_time: null}")
            .write("items/a.csv", "Op,ts,null,name\nI,2024-03-01,1,bolt\nU,2024-03-02,1,nut\n");
    pipeline.run();

    Command rebuild = Command.varve("rebuild", "items", "--lake", pipeline.lakeFolder());

    assertThat(rebuild.status()).as(rebuild.err()).isZero();
    assertThat(pipeline.tables().lines("main.items", "null", "name")).containsExactly("1 | nut");
  }

  @Test
  void flagIsText() {
    Pipeline pipeline =
        Pipeline.in(folder).write("items/a.csv", "Op,null,name\nI,1,bolt\nU,1,nut\n");

    Command.varve("run", "--config", pipeline.settingsFile(), "--key", "null");

    assertThat(pipeline.tables().lines("main.items", "null", "name")).containsExactly("1 | nut");
  }

  @Test
  void emptyPathIsRefused() {
    Pipeline pipeline = Pipeline.in(folder).settings("scratch: {path: ''}");

    assertThatThrownBy(pipeline::run).hasMessageContaining("'scratch.path' is empty");
  }

  private Pipeline withMarker(String setting, String value) {
    Pipeline pipeline =
        Pipeline.in(folder)
            .settings("defaults: {key: id, time: ts, unavailable_value: " + setting + "}")
            .write(
                "items/a.csv",
                "Op,ts,id,name\nI,2024-03-01,1,bolt\nU,2024-03-02,1,\"" + value + "\"\n");
    pipeline.run();
    return pipeline;
  }

  @Test
  void anEmptyPrefixOfBeforeImagesIsRefused() {
    assertThatThrownBy(Pipeline.in(folder).settings("defaults: {before_prefix: ''}")::run)
        .hasMessageContaining("before_prefix")
        .hasMessageContaining("is empty");
  }
}

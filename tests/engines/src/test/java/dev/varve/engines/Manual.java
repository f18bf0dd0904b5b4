package dev.varve.engines;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.util.Files;

/** The engines are set up by the manual's own text. */
final class Manual {
  private static final String PAGE =
      Files.contentOf(Path.of("../../docs/how-to/engines.md").toFile(), "UTF-8");

  private Manual() {}

  /** The block under the paragraph that begins with the engine's name, for this lake. */
  static String catalog(String engine, Path lake) {
    Matcher block =
        Pattern.compile("\n\n" + engine + ", .*?```\\w+\n(.*?)```", Pattern.DOTALL).matcher(PAGE);
    assertThat(block.find()).as("docs/how-to/engines.md sets up %s", engine).isTrue();
    return block.group(1).replace("/data/lake", lake.toString());
  }
}

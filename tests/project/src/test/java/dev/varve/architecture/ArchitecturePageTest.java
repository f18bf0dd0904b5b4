package dev.varve.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ArchitecturePageTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("varve.checkout"));
  private static final Pattern FILE =
      Pattern.compile("`((?:base|format|config|exec|state|pipeline|command)/[\\w/.]+)`");

  @Test
  void everyFileThatItNamesExists() throws IOException {
    String page = Files.readString(CHECKOUT.resolve("docs/concepts/architecture.md"));
    List<String> named = FILE.matcher(page).results().map(match -> match.group(1)).toList();

    assertThat(named)
        .hasSizeGreaterThan(50)
        .allSatisfy(
            name ->
                assertThat(
                        name.contains(".")
                            ? CHECKOUT.resolve("core/src/main/resources/dev/varve/internal/" + name)
                            : CHECKOUT.resolve(
                                "core/src/main/java/dev/varve/internal/" + name + ".java"))
                    .exists());
  }
}

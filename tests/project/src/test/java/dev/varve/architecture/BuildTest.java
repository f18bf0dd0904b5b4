package dev.varve.architecture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Everything that needs the modules agrees with the root pom.xml. */
class BuildTest {
  private static final List<String> SLOW_MODULES =
      Pom.ROOT.texts("project/profiles/profile/modules/module");

  @Test
  void everyFolderWithCodeIsListedOnce() throws IOException {
    List<String> listed = new ArrayList<>(Pom.ROOT.texts("project/modules/module"));
    listed.addAll(SLOW_MODULES);

    try (Stream<Path> folders = Files.walk(Pom.CHECKOUT, 2)) {
      assertThat(
              folders
                  .filter(folder -> Files.exists(folder.resolve("pom.xml")))
                  .filter(folder -> Files.exists(folder.resolve("src")))
                  .map(folder -> Pom.CHECKOUT.relativize(folder).toString()))
          .containsExactlyInAnyOrderElementsOf(listed);
    }
  }

  /** Maven cannot derive dependencies from modules, so spark/jar has a list of its own. */
  @Test
  void jarForSparkHoldsEveryProductModule() {
    List<String> held = withDependencies(new Pom("spark/jar")).toList();

    assertThat(held)
        .as("the modules that spark/jar/pom.xml depends on")
        .containsAll(Pom.productModules());
  }

  @Test
  void slowModulesRunTheirUntaggedTestsInTheSlowTier() {
    assertThat(SLOW_MODULES)
        .isNotEmpty()
        .allSatisfy(
            module ->
                assertThat(new Pom(module).texts("project/properties/groups"))
                    .as("the property groups in %s/pom.xml", module)
                    .containsExactly(""));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void scriptsFindTheProductModules() throws IOException {
    Process script =
        new ProcessBuilder(
                "bash", "-c", "source bin/modules && printf '%s\\n' \"${product_modules[@]}\"")
            .directory(Pom.CHECKOUT.toFile())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(script.getInputStream().readAllBytes(), UTF_8).lines())
        .containsExactlyElementsOf(Pom.productModules());
  }

  private static Stream<String> withDependencies(Pom pom) {
    List<String> artifacts = pom.dependencies();
    return Stream.concat(
        Stream.of(pom.folder()),
        Pom.productModules().stream()
            .map(Pom::new)
            .filter(other -> artifacts.contains(other.artifact()))
            .flatMap(BuildTest::withDependencies));
  }
}

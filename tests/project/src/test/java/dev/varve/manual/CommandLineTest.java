package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.varve.cli.Main;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The commands and flags, as the manual, the help and the shell's completion know them. */
class CommandLineTest {
  private final CommandLine varve = Main.commandLine();

  @Test
  void everyExampleParses() throws IOException {
    List<Example> examples = new ArrayList<>();
    Page.all().forEach(page -> examples.addAll(Example.on(page)));
    for (CommandLine command : varve.getSubcommands().values()) {
      String[] footer = command.getCommandSpec().usageMessage().footer();
      examples.addAll(Example.in(String.join("\n", footer)));
    }

    varve.setCaseInsensitiveEnumValuesAllowed(true);
    assertThat(examples)
        .hasSizeGreaterThan(50)
        .allSatisfy(
            example ->
                assertThatCode(() -> varve.parseArgs(example.arguments()))
                    .doesNotThrowAnyException());
  }

  @Test
  void everyCommandIsInTheReference() {
    String reference = Page.of("docs/reference/settings.md").text();
    assertThat(varve.getSubcommands().keySet())
        .isNotEmpty()
        .allSatisfy(name -> assertThat(reference).containsPattern("`" + name + "[` ]"));
  }

  @ParameterizedTest
  @CsvSource({"reb, rebuild", "query --as, --as-of", "run --dry, --dry-run"})
  void bashCompletes(String typed, String completed) throws Exception {
    Desk.write("completion.bash", Desk.succeed(Example.of("completion")));
    String script =
        """
        source completion.bash
        COMP_LINE="varve $1" COMP_WORDS=(varve $1)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        "$(complete -p varve | sed -E 's/.*-F ([^ ]+).*/\\1/')"
        echo "${COMPREPLY[@]}"
        """;
    Process bash = new ProcessBuilder("bash", "-c", script, "bash", typed).start();
    assertThat(bash.getInputStream()).asString(StandardCharsets.UTF_8).isEqualTo(completed + "\n");
  }
}

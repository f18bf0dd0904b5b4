package dev.varve.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A {@code console} block of the manual: commands that follow a {@code $}, each with what it
 * prints.
 *
 * <p>{@code cat FILE} shows an input, so replaying it writes that file. A command must print what
 * the block shows, if it shows anything, and must succeed unless {@code echo $?} follows it.
 */
record Transcript(String text) {
  private static final Pattern STEP =
      Pattern.compile(
          "^\\$ ([^\n]*<<'END'\n.*?^END|[^\n]*)\n(.*?)(?:^\\$ echo \\$\\?\n(\\d+)\n)?(?=^\\$ |\\z)",
          Pattern.MULTILINE | Pattern.DOTALL);

  /** Runs the commands in the working folder. */
  void replay() throws IOException, InterruptedException {
    List<MatchResult> steps = STEP.matcher(text).results().toList();
    assertThat(steps).as("the commands of %s", text).isNotEmpty();
    for (MatchResult step : steps) {
      String command = step.group(1);
      String shown = step.group(2);
      if (command.matches("cat \\S+")) {
        Desk.write(command.substring("cat ".length()), shown.lines().toArray(String[]::new));
        continue;
      }
      Example.Result result =
          command.startsWith("varve ") ? Example.in(command).get(0).run() : inShell(command);
      assertThat(result.status())
          .as("%s: %s", command, result)
          .isEqualTo(step.group(3) == null ? 0 : Integer.parseInt(step.group(3)));
      if (!shown.isEmpty()) {
        assertThat(result.err() + result.out()).as(command).isEqualTo(shown);
      }
    }
  }

  private static Example.Result inShell(String command) throws IOException, InterruptedException {
    Process bash = new ProcessBuilder("bash", "-c", command).redirectErrorStream(true).start();
    String printed = new String(bash.getInputStream().readAllBytes(), UTF_8);
    return new Example.Result(bash.waitFor(), printed, "");
  }
}

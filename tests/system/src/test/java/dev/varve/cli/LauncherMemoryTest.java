package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher gives the heap a quarter of the memory. Its Java here only prints its options. */
class LauncherMemoryTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --memory 1.9GB        | memory: 8GB                 | -Xmx486m
          --memory=1TiB         |                             | -Xmx262144m
          --memory 1073741824   |                             | -Xmx256m
          --memory 1048576kb    |                             | -Xmx256m
          --json                | memory: "1.5 GB" # a remark | -Xmx384m
          -c varve.yaml         | memory: ${JOB_MEMORY}       | -Xmx512m
          -c other.yaml         | memory: 8GB                 | -XX:MaxRAMPercentage=12.5
          --json                | spark: {task_memory: 8GB}   | -XX:MaxRAMPercentage=12.5
          """)
  void theHeapFollowsTheMemoryHoweverItIsSet(String flags, String settings, String option)
      throws IOException {
    Path launcher = Files.copy(Path.of("../../varve"), folder.resolve("varve"));
    Files.createFile(Files.createDirectories(folder.resolve(".build/current")).resolve("stamp"));
    Path java = Files.createDirectory(folder.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho \"$1\"\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
    Files.writeString(folder.resolve("varve.yaml"), settings == null ? "" : settings);
    List<String> command = new ArrayList<>(List.of("bash", launcher.toString(), "run"));
    command.addAll(List.of(flags.split(" ", -1)));
    ProcessBuilder run = new ProcessBuilder(command).directory(folder.toFile());
    run.environment().put("JAVA_HOME", folder.toString());
    run.environment().put("JOB_MEMORY", "2g");

    byte[] output = run.redirectErrorStream(true).start().getInputStream().readAllBytes();

    assertThat(new String(output, UTF_8).strip()).isEqualTo(option);
  }
}

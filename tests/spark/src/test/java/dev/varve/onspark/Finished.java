package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How a child process ended, and all that it printed. */
record Finished(int status, String output) {
  static Finished run(ProcessBuilder command, Path folder)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile(folder, "output", ".log");
    Process process =
        command
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(8, TimeUnit.MINUTES))
          .as("ended: %s", Files.readString(log))
          .isTrue();
      return new Finished(process.exitValue(), Files.readString(log));
    } finally {
      end(process);
    }
  }

  static void end(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  @CanIgnoreReturnValue
  Finished expecting(int wanted) {
    assertThat(status).as(output).isEqualTo(wanted);
    return this;
  }
}

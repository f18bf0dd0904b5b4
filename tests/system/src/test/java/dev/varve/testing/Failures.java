package dev.varve.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ErrorCategory;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VarveException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Finds how a run failed, whether it threw or reported. */
public final class Failures {
  private Failures() {}

  /** The run's failures; none if it succeeded. */
  public static List<VarveException> ofRun(Settings settings) {
    List<VarveException> failures = new ArrayList<>();
    try {
      Varve.open(settings).onFailure(failure -> failures.add(failure.error())).run();
    } catch (VarveException e) {
      failures.add(e);
    }
    return failures;
  }

  public static void assertRunFails(Pipeline pipeline, ErrorCategory category, String words) {
    assertRunFails(Settings.load(pipeline.settingsFile()), category, words);
  }

  public static void assertRunFails(Settings settings, ErrorCategory category, String words) {
    assertThat(ofRun(settings))
        .isNotEmpty()
        .allSatisfy(failure -> assertIs(failure, category, words));
  }

  public static void assertIs(VarveException failure, ErrorCategory category, String words) {
    assertThat(failure).hasMessageContaining(words);
    assertThat(failure.category()).as(failure.getMessage()).isEqualTo(category);
  }

  /** A port on this machine at which nothing listens. */
  public static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}

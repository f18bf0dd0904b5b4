package dev.varve.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Optional;

/**
 * What a test needs from outside the build. Without it the test is skipped, but under CI it fails.
 */
public final class Installed {
  private Installed() {}

  /** The value of a variable that one of the scripts in {@code .ci} sets. */
  public static String variable(String name, String script) {
    return require(Optional.ofNullable(System.getenv(name)), name, script);
  }

  public static <T> T require(Optional<T> found, String what, String script) {
    String missing = "%s is missing; run: eval \"$(.ci/%s)\"".formatted(what, script);
    if (found.isEmpty() && System.getenv("CI") != null) {
      throw new AssertionError(missing);
    }
    assumeTrue(found.isPresent(), missing);
    return found.orElseThrow();
  }
}

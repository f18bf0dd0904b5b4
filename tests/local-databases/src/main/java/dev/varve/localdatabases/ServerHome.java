package dev.varve.localdatabases;

import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's temporary folder and port, and the programs that are run for it. */
final class ServerHome {
  static final String LOOPBACK = "127.0.0.1";
  private static final Duration SLOWEST_START = Duration.ofMinutes(3);

  private final Path folder;
  private final int port;

  ServerHome(String name) {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = socket.getLocalPort();
      this.folder = Files.createTempDirectory("local-" + name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The program that a variable names, else the first of some that exists. */
  static Optional<Path> program(String variable, Stream<Path> usual) {
    return Optional.ofNullable(System.getenv(variable))
        .map(Path::of)
        .or(() -> usual.filter(Files::exists).findFirst());
  }

  Path folder() {
    return folder;
  }

  int port() {
    return port;
  }

  Process start(List<String> command) {
    try {
      return new ProcessBuilder(command)
          .directory(folder.toFile())
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("output").toFile()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void run(List<String> command) {
    if (start(command).onExit().join().exitValue() != 0) {
      throw failure(command.toString(), null);
    }
  }

  /** Tries something until the server is ready for it. */
  void await(Process server, Callable<?> attempt) {
    Instant giveUp = Instant.now().plus(SLOWEST_START);
    while (true) {
      try {
        attempt.call();
        return;
      } catch (Exception e) {
        if (!server.isAlive() || Instant.now().isAfter(giveUp)) {
          throw failure("The start", e);
        }
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      }
    }
  }

  /** Its data is thrown away, so it needs no orderly end. */
  void remove(Process server) {
    server.destroyForcibly().onExit().join();
    Scratch.remove(folder);
  }

  private IllegalStateException failure(String what, @Nullable Exception cause) {
    try {
      return new IllegalStateException(
          what + " failed:\n" + Files.readString(folder.resolve("output")), cause);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

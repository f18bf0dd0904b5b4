package dev.varve.benchmark.engine;

import dev.varve.benchmark.measure.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** How a peer is started, and what it is told. */
interface Dialect {
  /** Starts a process that speaks the protocol of {@link Session}. */
  List<String> command(Path lake) throws IOException;

  /** Makes a warm session forget the lake that it saw last. Not timed. */
  default List<String> forgetting(Step step) {
    return List.of();
  }

  /** Settings and definitions, which a warm session would have already. Timed only when cold. */
  List<String> preparation(Step step) throws IOException;

  List<String> work(Step step) throws IOException;
}

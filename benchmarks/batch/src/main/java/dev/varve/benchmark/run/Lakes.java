package dev.varve.benchmark.run;

import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The lake in use, and saved states of it. Iceberg's metadata holds absolute paths, so every state
 * is made and used in the same folder.
 */
final class Lakes {
  private final Path current;
  private final Path saved;

  Lakes(Path work) throws IOException {
    // An earlier run's lakes may be from another build.
    Path folder = Folders.empty(work.resolve("lakes"));
    this.current = Files.createDirectory(folder.resolve("lake"));
    this.saved = Files.createDirectory(folder.resolve("saved"));
  }

  Path current() {
    return current;
  }

  boolean has(Trial trial) {
    return Files.exists(saved.resolve(trial.lakeName()));
  }

  /** Keeps the lake as the trial has left it. */
  void save(Trial trial) throws IOException {
    Folders.copy(current, saved.resolve(trial.lakeName()));
  }

  void restore(Trial trial) throws IOException {
    Folders.copy(saved.resolve(trial.lakeName()), current);
  }

  void clear() throws IOException {
    Folders.empty(current);
  }

  /** Frees the disk of every state that none of these trials builds on. */
  void keepOnlyFor(List<Trial> trials) throws IOException {
    Set<String> needed = new HashSet<>();
    for (Trial trial : trials) {
      for (Optional<Trial> base = trial.previous();
          base.isPresent();
          base = base.get().previous()) {
        needed.add(base.get().lakeName());
      }
    }
    try (Stream<Path> states = Files.list(saved)) {
      for (Path state : states.toList()) {
        if (!needed.contains(state.getFileName().toString())) {
          Folders.delete(state);
        }
      }
    }
  }
}

package dev.varve.benchmark.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A file with a line of JSON for each trial. It is whole after every addition. */
public final class Results {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<Trial, Result> results = new LinkedHashMap<>();
  private final Path file;

  public Results(Path file) throws IOException {
    this.file = file.toAbsolutePath();
    if (Files.exists(file)) {
      for (String line : Files.readAllLines(file)) {
        Result result = JSON.readValue(line, Result.class);
        results.put(result.trial(), result);
      }
    }
  }

  /** Replaces the trial's earlier result, and drops those of its peers that had other input. */
  public void add(Result result) throws IOException {
    Trial trial = result.trial();
    if (result.counts()) {
      results
          .values()
          .removeIf(
              other ->
                  other.counts()
                      && other.trial().by(Contender.VARVE).equals(trial.by(Contender.VARVE))
                      && !other.fingerprint().equals(result.fingerprint()));
    }
    results.put(trial, result);
    List<String> lines = new ArrayList<>();
    for (Result each : results.values()) {
      lines.add(JSON.writeValueAsString(each));
    }
    Files.createDirectories(requireNonNull(file.getParent()));
    Path partial = Files.write(file.resolveSibling(file.getFileName() + ".partial"), lines);
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  public List<Result> all() {
    return List.copyOf(results.values());
  }

  /** Also if it failed. */
  public Optional<Result> of(Trial trial) {
    return Optional.ofNullable(results.get(trial));
  }

  /** Only if it counts. */
  public Optional<Result> timed(Trial trial) {
    return of(trial).filter(Result::counts);
  }
}

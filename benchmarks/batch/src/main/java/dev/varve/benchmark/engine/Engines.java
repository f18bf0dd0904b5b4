package dev.varve.benchmark.engine;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Outcome;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.measure.Session;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Contender.Mode;
import dev.varve.benchmark.plan.Contender.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives each step to its contender, and keeps the warm sessions. */
public final class Engines implements AutoCloseable {
  /** The peers' -Xmx. */
  public record Heaps(String spark, String trino) {}

  private final Map<Dialect, Session> sessions = new HashMap<>();
  private final Set<Contender> warm = new HashSet<>();
  private final Processes processes;
  private final Varve varve;
  private final Heaps heaps;
  private final Path work;

  public Engines(Path work, Heaps heaps) throws IOException {
    this.processes = new Processes(work.resolve("last-process"));
    this.varve = new Varve(processes);
    this.heaps = heaps;
    this.work = work;
    Folders.delete(scratch());
  }

  /** The outcome's lines are the answer, if the job is a query. */
  public Outcome take(Step step) throws IOException {
    Contender contender = step.trial().contender();
    if (contender.program() == Program.VARVE) {
      return varve.take(step);
    }
    Dialect dialect = dialect(contender);
    Outcome outcome;
    if (contender.mode() == Mode.WARM) {
      Session session = session(contender, step.lake());
      session.run(dialect.forgetting(step));
      session.run(dialect.preparation(step));
      outcome = session.measure(dialect.work(step), step.lake());
      warm.add(contender);
    } else {
      List<String> command = new ArrayList<>(dialect.command(step.lake()));
      command.addAll(dialect.preparation(step));
      command.addAll(dialect.work(step));
      outcome = processes.measure(command, step.lake());
    }
    return new Outcome(outcome.cost(), Session.rows(outcome.lines()));
  }

  /** Whether the contender has worked in a session that is still open. */
  public boolean isWarm(Contender contender) {
    return warm.contains(contender);
  }

  /** Ends the sessions that none of these contenders needs, which frees their memory. */
  public void keepOnly(Collection<Contender> contenders) {
    Set<Dialect> needed =
        contenders.stream().filter(this::hasSession).map(this::dialect).collect(toSet());
    List.copyOf(sessions.keySet()).stream()
        .filter(each -> !needed.contains(each))
        .forEach(this::end);
  }

  /** Ends the contender's session, whose state is unknown after a failure. */
  public void restart(Contender contender) {
    if (hasSession(contender)) {
      end(dialect(contender));
    }
  }

  private boolean hasSession(Contender contender) {
    return contender.mode() == Mode.WARM && sessions.containsKey(dialect(contender));
  }

  private void end(Dialect dialect) {
    requireNonNull(sessions.remove(dialect)).close();
    warm.removeIf(contender -> dialect(contender).equals(dialect));
  }

  private Session session(Contender contender, Path lake) throws IOException {
    Dialect dialect = dialect(contender);
    Session session = sessions.get(dialect);
    if (session == null) {
      // A log of its own, so that a failure's is not overwritten by the next session's.
      Path log =
          Files.createTempFile(
              Files.createDirectories(work.resolve("logs")), contender.id(), ".log");
      session = new Session(processes, dialect.command(lake), log);
      sessions.put(dialect, session);
    }
    return session;
  }

  private Dialect dialect(Contender contender) {
    return switch (contender.program()) {
      case SPARK ->
          new SparkDialect(SparkTuning.connector(contender.layout()), heaps.spark(), scratch());
      case TRINO -> new TrinoDialect(heaps.trino(), scratch());
      case DUCKDB -> new FloorDialect(scratch());
      case VARVE -> throw new IllegalArgumentException("Varve takes no SQL");
    };
  }

  private Path scratch() {
    return work.resolve("scratch");
  }

  @Override
  public void close() throws IOException {
    keepOnly(List.of());
    Folders.delete(scratch());
  }
}

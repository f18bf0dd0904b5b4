package dev.varve.benchmark.plan;

import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import java.util.List;
import java.util.Optional;

/** One contender's turn at a job. */
public record Trial(Shape shape, Job job, Output output, Contender contender) {
  public Trial {
    // One run writes both outputs, so it stands for either.
    if (contender.mode() == Contender.Mode.THREE_TABLES) {
      output = Output.MIRROR;
    }
  }

  /** The tables that it writes, besides Varve's changelog. */
  public List<Output> outputs() {
    return contender.mode() == Contender.Mode.THREE_TABLES
        ? List.of(Output.values())
        : List.of(output);
  }

  public Trial by(Contender other) {
    return new Trial(shape, job, output, other);
  }

  public Trial on(Shape other) {
    return new Trial(other, job, output, contender);
  }

  public Trial doing(Job other) {
    return new Trial(shape, other, output, contender);
  }

  /** The trial that leaves the lake as this one must find it. */
  public Optional<Trial> previous() {
    return job.previous().map(this::doing);
  }

  /** Equal for trials that leave the same lake, as Spark does whether it is warm or cold. */
  public String lakeName() {
    Contender writer = contender.rivals() ? contender.in(Contender.Mode.WARM) : contender;
    return String.join("-", shape.id(), job.id(), output.id(), writer.id());
  }

  public String task() {
    return job.onlyReads() ? job.title() : job.title() + ", " + output.id();
  }

  public String title() {
    return shape.title() + "; " + task() + "; " + contender.title();
  }
}

package dev.varve.benchmark.measure;

import java.util.List;

/** What some work cost, and the lines that it printed. */
public record Outcome(Measurement cost, List<String> lines) {}

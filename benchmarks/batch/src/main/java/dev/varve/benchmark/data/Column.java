package dev.varve.benchmark.data;

/** A data column, with its type as DuckDB names it. */
public record Column(String name, String type) {}

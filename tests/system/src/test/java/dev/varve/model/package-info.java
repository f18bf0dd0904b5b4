/**
 * Holds Varve to {@code docs/concepts/rules.md} with seeded random input.
 *
 * <p>{@link dev.varve.model.Model} states the rules in plain Java. It shares no code with the
 * product, takes no shortcuts, and computes every table from all input so far. {@link
 * dev.varve.model.Scenario} invents the input, and {@link dev.varve.model.ScenarioCheck} compares
 * the two after every run.
 */
package dev.varve.model;

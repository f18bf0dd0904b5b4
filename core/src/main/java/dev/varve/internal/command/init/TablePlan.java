package dev.varve.internal.command.init;

import static java.util.stream.Collectors.joining;

import dev.varve.Draft;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.command.init.definitions.Definition;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the settings will say of one table.
 *
 * @param about its files, in a few words
 * @param keySource where the key is declared
 * @param nullWord whether its files spell NULL out
 */
record TablePlan(
    TableName name,
    long files,
    String about,
    Columns columns,
    CaptureColumns capture,
    List<String> key,
    String keySource,
    Optional<KeyGuess> guess,
    boolean nullWord,
    String beforePrefix,
    List<String> todo) {

  static TablePlan of(
      TableName name,
      TableSamples tableSamples,
      List<Definition> definitions,
      CaptureConventions conventions) {
    List<String> todo = new ArrayList<>(tableSamples.problems());
    Definition definition = definitions.size() == 1 ? definitions.get(0) : null;
    if (definitions.size() > 1) {
      todo.add("Its definitions disagree, so none is used: %s.".formatted(definitions));
    }
    List<Sample> bare =
        tableSamples.samples().stream()
            .filter(file -> file.form() == Sample.Form.HEADERLESS)
            .toList();
    Columns columns =
        bare.isEmpty()
            ? Columns.named(tableSamples.samples(), definition)
            : HeaderlessColumns.of(bare, definition, conventions);
    todo.addAll(columns.todo());
    List<String> names = columns.names();
    List<Sample> samples =
        tableSamples.samples().stream()
            .map(file -> file.form() == Sample.Form.HEADERLESS ? file.named(names) : file)
            .toList();
    CaptureColumns capture =
        samples.stream().allMatch(file -> file.form() == Sample.Form.EVENTS)
            ? CaptureColumns.NONE
            : CaptureColumns.of(samples, names, definition, conventions);

    List<String> key =
        samples.stream().map(Sample::key).filter(k -> !k.isEmpty()).findFirst().orElse(List.of());
    String keySource = "that its events carry";
    List<String> declared = definition == null ? List.of() : keyOf(definition, samples);
    if (key.isEmpty() && !declared.isEmpty()) {
      keySource = "of " + definition;
      boolean unnamed = names.isEmpty() || (!bare.isEmpty() && !columns.declare());
      if (unnamed || declared.stream().allMatch(part -> Names.contains(names, part))) {
        key = declared;
      } else {
        todo.add("Its files lack the key %s %s.".formatted(declared, keySource));
      }
    }
    String beforePrefix = BeforePrefix.of(definition);
    if (bare.isEmpty() && !beforePrefix.equals(BeforePrefix.USUAL)) {
      todo.add(
          "A column of its own is named like a before-image. If its files have before-images, put"
              + " their prefix in 'before_prefix'.");
    }
    Optional<KeyGuess> guess = Optional.empty();
    if (key.isEmpty()) {
      guess = KeyGuess.of(samples, names, data(names, capture), definition);
      todo.add("Set its 'key'; or, if it has none, 'mode: append' or 'mode: replace'.");
    }
    return new TablePlan(
        name,
        tableSamples.files(),
        about(tableSamples),
        columns.withNumericKey(guess.map(KeyGuess::columns).orElse(key), samples),
        capture,
        key,
        keySource,
        guess,
        columns.declare() && spellsNull(samples, columns),
        beforePrefix,
        todo);
  }

  Draft.Table report() {
    return new Draft.Table(
        name.toString(),
        files,
        columns.names(),
        key,
        guess.map(KeyGuess::columns).orElse(List.of()),
        capture.time(),
        capture.sequence(),
        todo,
        personal().all());
  }

  PersonalColumns personal() {
    return PersonalColumns.of(
        columns.names(), guess.map(KeyGuess::columns).orElse(key), beforePrefix);
  }

  /**
   * A unique column that may be NULL serves if no sampled row has it so, since a row without a key
   * is rejected. Several would not: rows with a NULL in one of them may repeat, and would merge
   * unseen.
   */
  private static List<String> keyOf(Definition definition, List<Sample> samples) {
    List<String> unique = definition.unique();
    return unique.size() == 1
            && Sample.values(samples, unique.get(0)).stream().noneMatch(SampleProfile::isNull)
        ? unique
        : definition.key();
  }

  private static List<String> data(List<String> names, CaptureColumns capture) {
    return names.stream()
        .filter(name -> !name.equals(capture.time()) && !capture.sequence().contains(name))
        .filter(name -> !name.matches("(?i)bi_.+"))
        .toList();
  }

  /** In a column of numbers or dates, the word can mean nothing else. */
  private static boolean spellsNull(List<Sample> samples, Columns columns) {
    return columns.fields().stream()
        .filter(field -> field.type().stored() != Type.Scalar.STRING)
        .anyMatch(field -> Sample.values(samples, field.name()).contains(SampleProfile.NULL_WORD));
  }

  private static String about(TableSamples tableSamples) {
    if (tableSamples.files() == 0) {
      return "No files yet";
    }
    return Stream.concat(
            Stream.of(Words.count(tableSamples.files(), "file")),
            tableSamples.samples().stream().map(file -> file.form().words()).distinct())
        .collect(joining(", "));
  }
}

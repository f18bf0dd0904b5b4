package dev.varve.internal.command.init;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.command.init.definitions.Definition;
import dev.varve.internal.pipeline.source.Operations;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key that the sampled rows suggest. A wrong key merges rows, so it is only proposed, for a
 * person to choose.
 */
record KeyGuess(List<String> columns, String reason) {
  private static final Pattern ID =
      Pattern.compile("(?i:(.*[_ ])?(id|key|code|no|uuid))|.*[a-z]I[dD]");

  /** {@code data} are the columns that do not describe the capture. */
  static Optional<KeyGuess> of(
      List<Sample> samples,
      List<String> names,
      List<String> data,
      @Nullable Definition definition) {
    List<String> imaged =
        data.stream().filter(name -> Names.contains(names, BeforePrefix.USUAL + name)).toList();
    List<String> ids = data.stream().filter(ID.asMatchPredicate()).toList();
    List<String> leading = data.stream().takeWhile(ids::contains).toList();
    Stream<KeyGuess> declared =
        Stream.of(
            new KeyGuess(
                definition == null ? List.of() : definition.unique(), "a unique constraint"),
            new KeyGuess(inDeletes(samples, data), "deletes carry only this"),
            new KeyGuess(
                imaged.size() < data.size() ? imaged : List.of(), "only this has a before-image"));
    Stream<KeyGuess> byName =
        Stream.of(
                data.stream().filter(name -> name.matches("(?i)_?id")).toList(),
                leading.stream().limit(1).toList(),
                leading.stream().limit(2).toList(),
                leading,
                ids.stream().limit(1).toList())
            .map(key -> new KeyGuess(key, "by its name, and not repeated in a sample"));
    return Stream.concat(declared, byName)
        .filter(guess -> !guess.columns().isEmpty())
        .filter(guess -> guess.columns().stream().allMatch(name -> Names.contains(names, name)))
        .filter(guess -> samples.stream().allMatch(file -> isDistinct(file, guess.columns())))
        .findFirst();
  }

  /** PostgreSQL's deletes have nothing but the key. */
  private static List<String> inDeletes(List<Sample> samples, List<String> data) {
    Set<String> filled = new HashSet<>();
    for (Sample file : samples) {
      for (Sample.Row row : file.rows()) {
        if (row.operation().equals(Operations.DELETE) && file.form() != Sample.Form.EVENTS) {
          data.stream()
              .filter(name -> !SampleProfile.isNull(row.field(Names.indexOf(file.names(), name))))
              .forEach(filled::add);
        }
      }
    }
    return filled.size() * 2 > data.size()
        ? List.of()
        : data.stream().filter(filled::contains).toList();
  }

  /** Among changes a key may recur, and only a load can show that it is none. */
  private static boolean isDistinct(Sample file, List<String> key) {
    List<Integer> positions = key.stream().map(name -> Names.indexOf(file.names(), name)).toList();
    return !file.load()
        || file.rows().stream()
                .map(row -> positions.stream().map(row::field).toList())
                .distinct()
                .count()
            == file.rows().size();
  }
}

package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.Erasure;
import dev.varve.ErasurePending;
import dev.varve.ExitStatus;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.state.changelog.KeyValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "erase",
    description = "Removes a key from every table, old snapshot and file of the lake, for good.",
    footer = {
      "  varve erase customers id=7",
      "  varve erase customers --keys requests.csv --yes",
      "  varve erase customers --yes      (finishes an erasure that was interrupted)"
    })
final class EraseCommand extends LakeCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "Needs no namespace where its name is unique.")
  private String table = "";

  @Parameters(
      index = "1..*",
      paramLabel = "COLUMN=VALUE",
      description = "One for each column of the key.")
  private List<String> key = new ArrayList<>();

  @Option(
      names = "--keys",
      paramLabel = "FILE",
      description = "CSV or Parquet, with the key's columns by name.")
  private @Nullable Path file;

  @Option(names = "--dry-run", description = "Show what would be erased, and change nothing.")
  private boolean dryRun;

  @Mixin private Confirmation confirmation = new Confirmation();

  @Override
  public Integer call() throws IOException {
    Varve varve = Varve.open(settings());
    List<Map<String, @Nullable String>> keys =
        new ArrayList<>(file == null ? List.of() : varve.keysIn(table, file));
    if (!key.isEmpty()) {
      keys.add(KeyValue.parse(key));
    }
    if (dryRun) {
      show(varve.previewErasure(table, keys));
      return ExitStatus.DONE.code();
    }
    confirmation.require(
        err(),
        () ->
            "This erases %s from %s and drops its old snapshots. It cannot be undone."
                .formatted(Words.count(keys.size(), "key"), table),
        "Nothing was erased.");
    try {
      show(varve.erase(table, keys));
    } catch (ErasurePending pending) {
      if (!keys.isEmpty()) {
        show(pending.erasure());
      }
      throw pending;
    }
    return ExitStatus.DONE.code();
  }

  private void show(Erasure erasure) {
    if (json()) {
      out().println(Json.write(erasure));
    }
    describe(erasure).forEach(line -> err().println(Terminal.safe(line)));
  }

  private List<String> describe(Erasure erasure) {
    List<String> lines = new ArrayList<>();
    lines.add(
        (dryRun
                ? "%s: would erase %s and %s. Nothing was changed."
                : "%s: erased %s and %s. Later input for the keys is dropped.")
            .formatted(
                erasure.table(),
                Words.count(erasure.changelogRows(), "changelog row"),
                Words.count(erasure.rejects(), "reject")));
    if (!erasure.sources().isEmpty()) {
      lines.add("These sources still hold the keys, and Varve does not touch them:");
      erasure.sources().forEach(source -> lines.add("  " + source));
    }
    for (Erasure.OtherTable other : erasure.otherTables()) {
      lines.add(
          "The table %s still holds the keys. Erase them there too:".formatted(other.table()));
      other
          .keys()
          .forEach(
              one ->
                  lines.add(
                      "  varve erase %s %s".formatted(quoted(other.table()), arguments(one))));
    }
    if (erasure.unreadRejects() > 0) {
      lines.add(
          "The key of %s could not be read. Look through them in varve.rejects."
              .formatted(Words.count(erasure.unreadRejects(), "other reject")));
    }
    return lines;
  }

  private static String arguments(Map<String, @Nullable String> key) {
    return key.entrySet().stream()
        .map(part -> quoted(part.getKey() + "=" + requireNonNullElse(part.getValue(), "")))
        .collect(joining(" "));
  }

  private static String quoted(String word) {
    return word.matches("[\\w=.:/@+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}

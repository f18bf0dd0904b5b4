package dev.varve.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.EraseOptions;
import dev.varve.ExitStatus;
import dev.varve.Receipt;
import dev.varve.Varve;
import dev.varve.VarveException;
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
    description = "Removes a key or a person from every table, old snapshot and file, for good.",
    footer = {
      "  varve erase customers id=7",
      "  varve erase customers --keys requests.csv --yes",
      "  varve erase --everywhere email=ada@example.com --dry-run",
      "  varve erase customers --yes      (finishes an erasure that was interrupted)"
    })
final class EraseCommand extends LakeCommand {
  @Parameters(
      paramLabel = "TABLE COLUMN=VALUE",
      description = "The table, then each column of its key, or one other column.")
  private List<String> words = new ArrayList<>();

  @Option(
      names = "--everywhere",
      description = "In place of TABLE: every table that has the column, now or later.")
  private boolean everywhere;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "With --everywhere: only this table or pattern. Can be repeated.")
  private List<String> onlyTables = new ArrayList<>();

  @Option(
      names = "--keys",
      paramLabel = "FILE",
      description = "CSV or Parquet, with the key's columns by name, or just one other column.")
  private @Nullable Path file;

  @Option(names = "--dry-run", description = "Show what would be erased, and change nothing.")
  private boolean dryRun;

  @Option(
      names = "--even-if-unseen",
      description = "Also bar a value that the lake has never seen. --yes does not say that.")
  private boolean evenIfUnseen;

  @Option(
      names = "--export",
      paramLabel = "FILE",
      description = "Only write the record of erasures to a new file.")
  private @Nullable Path export;

  @Option(
      names = "--import",
      paramLabel = "FILE",
      description = "Apply another lake's --export, also before the first run.")
  private @Nullable Path exported;

  @Mixin private Confirmation confirmation = new Confirmation();

  @Override
  public Integer call() throws IOException {
    Varve varve = Varve.open(settings());
    if (export != null) {
      return export(varve, export);
    }
    EraseOptions options = options(varve);
    if (dryRun) {
      return show(varve.erase(options.withDryRun(true)));
    }
    if (!options.values().isEmpty() && (everywhere || !confirmation.isGiven())) {
      Receipt preview = varve.erase(options.withDryRun(true));
      ReceiptText.plan(preview).forEach(this::say);
      if (!preview.unseen().isEmpty() && !evenIfUnseen) {
        confirmation.requireOwnAnswer(
            err(),
            Receipt.describeUnseen(preview.unseen(), preview.values()),
            "Nothing was erased.",
            "--even-if-unseen");
      }
      options = options.withEvenIfUnseen(true);
    }
    int values = options.values().size();

    confirmation.require(
        err(),
        () ->
            values == 0
                ? (exported == null
                        ? "This finishes an erasure."
                        : "This erases all that the other lake has erased.")
                    + " It cannot be undone."
                : "This erases %s from these tables, and drops their old snapshots. It cannot be undone."
                    .formatted(Words.count(values, "value")),
        "Nothing was erased.");
    return show(varve.erase(options));
  }

  private int export(Varve varve, Path target) {
    if (everywhere
        || dryRun
        || !words.isEmpty()
        || !onlyTables.isEmpty()
        || file != null
        || exported != null) {
      throw VarveException.wrongSettings(
          "--export writes the whole record, and takes nothing else.");
    }
    long hashes = varve.exportErasures(target);
    if (json()) {
      out().println(Json.write(Map.of("hashes", hashes)));
      out().flush();
    }
    say(
        "Wrote %s with %s %s."
            .formatted(target, Words.number(hashes), hashes == 1 ? "hash" : "hashes"));
    return ExitStatus.DONE.code();
  }

  private EraseOptions options(Varve varve) {
    if (everywhere && words.stream().anyMatch(word -> !word.contains("="))) {
      throw VarveException.wrongSettings(
          "--everywhere takes COLUMN=VALUE, and no TABLE. To confine it, add --table TABLE.");
    }
    boolean named = !everywhere && (exported == null || !words.isEmpty());
    if (named && (words.isEmpty() || words.get(0).contains("="))) {
      throw VarveException.wrongSettings("Name the TABLE first, or pass --everywhere.");
    }
    String table = named ? words.get(0) : null;
    List<Map<String, @Nullable String>> values = new ArrayList<>();
    if (file != null) {
      values.addAll(table == null ? varve.valuesIn(file) : varve.keysIn(table, file));
    }
    List<String> given = words.subList(named ? 1 : 0, words.size());
    if (!given.isEmpty()) {
      values.add(KeyValue.parse(given));
    }
    return new EraseOptions(table, values, onlyTables, false, evenIfUnseen, exported);
  }

  private int show(Receipt receipt) {
    if (json()) {
      ObjectNode tree = (ObjectNode) Json.tree(receipt);
      if (!everywhere && exported == null) {
        // Scripts for release 0.1.0 look for the one table's figures at the top.
        tree.put("keys", receipt.values());
        receipt.tables().stream()
            .limit(1)
            .forEach(table -> tree.setAll((ObjectNode) Json.tree(table)));
      }
      out().println(Json.write(tree));
      out().flush();
    }
    ReceiptText.of(receipt).forEach(this::say);
    return receipt.exitStatus().code();
  }

  private void say(String line) {
    err().println(Terminal.safe(line));
  }
}

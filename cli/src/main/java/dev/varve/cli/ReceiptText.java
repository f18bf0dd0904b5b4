package dev.varve.cli;

import static java.util.stream.Collectors.joining;

import dev.varve.Receipt;
import dev.varve.internal.base.util.Words;
import java.util.ArrayList;
import java.util.List;

/** An erasure's receipt, in words. */
final class ReceiptText {
  private ReceiptText() {}

  /** The tables of a preview, before the question. */
  static List<String> plan(Receipt preview) {
    List<String> lines = new ArrayList<>();
    if (preview.tables().isEmpty()
        && preview.warnings().isEmpty()
        && preview.problems().isEmpty()) {
      lines.add("No table has the column '%s'.".formatted(String.join(", ", preview.columns())));
    }
    conclusive(preview)
        .forEach(table -> lines.add("%s: found %s.".formatted(table.table(), rows(table))));
    preview.warnings().forEach(warning -> lines.add(warning.message()));
    lines.addAll(preview.problems());
    return lines;
  }

  static List<String> of(Receipt receipt) {
    List<String> lines = new ArrayList<>();
    for (Receipt.Table table : conclusive(receipt)) {
      lines.add(
          "%s: %s %s."
              .formatted(table.table(), receipt.dryRun() ? "would erase" : "erased", rows(table)));
      if (!table.sources().isEmpty()) {
        lines.add("  These sources still hold the rows, and Varve does not touch them:");
        table.sources().forEach(source -> lines.add("    " + source));
      }
      for (Receipt.Messages some : table.messages()) {
        lines.add(
            "    %s partition %d, %s %s"
                .formatted(
                    some.topic(),
                    some.partition(),
                    some.offsets().size() == 1 ? "offset" : "offsets",
                    some.offsets().stream().map(String::valueOf).collect(joining(", "))));
      }
      if (table.unreadRejects() > 0) {
        lines.add(
            "  Varve cannot tell whose %s. varve.rejects says where to look in the source."
                .formatted(
                    Words.count(table.unreadRejects(), "other reject")
                        + (table.unreadRejects() == 1 ? " is" : " are")));
      }
    }
    receipt.warnings().forEach(warning -> lines.add(warning.message()));
    if (!receipt.unseen().isEmpty()) {
      lines.add(Receipt.describeUnseen(receipt.unseen(), receipt.values()));
    }
    lines.addAll(receipt.problems());
    if (receipt.dryRun()) {
      lines.add("Nothing was changed.");
    } else if (receipt.problems().isEmpty()) {
      lines.add(
          "The erasure ended at %s. Later input for it is dropped.%s"
              .formatted(
                  Words.time(receipt.finishedAt()),
                  receipt.warnings().isEmpty()
                      ? ""
                      : " Rows of the person may be left where the lines above say so."));
    }
    return lines;
  }

  private static List<Receipt.Table> conclusive(Receipt receipt) {
    return receipt.tables().stream()
        .filter(table -> !table.isInconclusive(receipt.warnings()))
        .toList();
  }

  private static String rows(Receipt.Table table) {
    return "%s, %s, %s and %s"
        .formatted(
            Words.count(table.mirrorRows(), "mirror row"),
            Words.count(table.historyRows(), "version"),
            Words.count(table.changelogRows(), "changelog row"),
            Words.count(table.rejects(), "reject"));
  }
}

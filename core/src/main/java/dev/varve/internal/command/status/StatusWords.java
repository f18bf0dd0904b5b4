package dev.varve.internal.command.status;

import dev.varve.KeyCounts;
import dev.varve.TableRun;
import dev.varve.TableStatus.FileHealth;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.FutureChanges;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.List;
import java.util.stream.Stream;

/** Sentences that the page and the terminal share. */
public final class StatusWords {
  private StatusWords() {}

  /** What the run did, then its notes. */
  public static List<String> run(TableRun run) {
    KeyCounts keys = run.keys();
    String summary =
        run.files() == 0 && keys.equals(KeyCounts.NONE)
            ? Words.time(run.finishedAt()) + ": took no input."
            : "%s: took %s for %s (%s) and %s; %s inserted, %s updated, %s deleted, %s imputed; wrote %s."
                .formatted(
                    Words.time(run.finishedAt()),
                    Words.duration(run.seconds()),
                    Words.count(run.files(), "file"),
                    Words.bytes(run.bytesRead()),
                    Words.count(run.rowsLogged() + run.rowsRejected(), "row"),
                    Words.number(keys.inserted()),
                    Words.number(keys.updated()),
                    Words.number(keys.deleted()),
                    Words.number(keys.imputed()),
                    Words.bytes(run.bytesWritten()));
    return Stream.concat(
            Stream.of(summary),
            run.notes().stream()
                .filter(
                    note -> !run.heldLoads().contains(note) && !run.schemaChanges().contains(note)))
        .toList();
  }

  public static String files(FileHealth files) {
    return "%s: %s in %s (%s small), %s; %s in %s."
        .formatted(
            files.table(),
            Words.count(files.rows(), "row"),
            Words.count(files.dataFiles(), "file"),
            Words.number(files.smallFiles()),
            Words.bytes(files.bytes()),
            Words.count(files.deadRows(), "dead row"),
            Words.count(files.deleteFiles(), "delete file"));
  }

  /** Names the changes, and the command that mends them. */
  static String futureChanges(TableName table, FutureChanges.Found found) {
    Origin origin = found.entry().origin();
    String input =
        found.message() != null
            ? "--offsets " + found.message()
            : origin.isFile() || origin.isImport() ? origin.path() : "--batch " + found.batch();
    return "The time %s in %s %s%s, so it outranks later changes. To take that input back, run 'varve retract %s %s'."
        .formatted(
            Micros.toInstant(found.time()),
            found.message() != null
                ? "the message " + found.message()
                : origin.path() + " row " + found.row(),
            found.rows() == 1
                ? ""
                : "(one of %s) ".formatted(Words.count(found.rows(), "such row")),
            StampLimit.EXCEEDED,
            table,
            input);
  }
}

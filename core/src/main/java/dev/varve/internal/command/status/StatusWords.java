package dev.varve.internal.command.status;

import dev.varve.KeyCounts;
import dev.varve.TableRun;
import dev.varve.TableStatus.FileHealth;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.FutureChanges;
import dev.varve.internal.state.ledger.LedgerEntry;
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

  /** Names the changes, and the commands that mend them. */
  static String futureChanges(TableName table, FutureChanges.Found found) {
    LedgerEntry entry = found.entry();
    Origin origin = entry.origin();
    String place =
        found.message() != null
            ? "the message " + found.message()
            : origin.path() + " row " + found.row();
    String input =
        found.message() != null
            ? "--offsets " + found.message()
            : origin.fromDatabase() ? "--batch " + found.batch() : origin.path();
    // A rebuild keeps the time that a load, or input without one, was given.
    boolean ownTimes =
        entry.load() == null
            && (entry.contents().dated() || StampLimit.now().allows(entry.contents().time()));
    return "The time %s in %s%s %s, so it outranks later changes. %s'varve retract %s %s' takes that input back."
        .formatted(
            Micros.toInstant(found.time()),
            place,
            found.rows() == 1
                ? ""
                : " (one of %s)".formatted(Words.count(found.rows(), "such row")),
            StampLimit.EXCEEDED,
            ownTimes ? "'varve rebuild %s' rejects just such rows, and ".formatted(table) : "",
            table,
            input);
  }
}

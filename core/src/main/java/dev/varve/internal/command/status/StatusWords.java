package dev.varve.internal.command.status;

import dev.varve.KeyCounts;
import dev.varve.TableRun;
import dev.varve.TableStatus.FileHealth;
import dev.varve.internal.base.util.Words;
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
}

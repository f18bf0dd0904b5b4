package dev.varve.model;

import static dev.varve.model.RowComparison.assertSameLines;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.testing.Row;
import dev.varve.testing.Tables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Checks that every input row is accounted for, in the lake and in a run's report. */
final class Accounting {
  private Accounting() {}

  /** A load's row may be missing from the changelog only if another load has the same row. */
  static void assertEachRowListedOnce(Tables lake, List<InputFile> taken) {
    List<String> listed =
        lake.rows(TableSetup.TABLE + "__changes").stream().map(Accounting::entry).toList();
    Set<String> repeats = new HashSet<>();
    List<String> logged = new ArrayList<>();
    List<String> rejected = new ArrayList<>();
    for (InputFile file : taken) {
      for (int i = 0; i < file.rows().size(); i++) {
        InputRow row = file.rows().get(i);
        String origin = TableSetup.FOLDER + file.path() + " | " + Csv.lineOf(i);
        if (row.isRejected()) {
          rejected.add(origin);
        } else {
          String operation = row.operation().name().toLowerCase(Locale.ROOT);
          String line =
              origin + " | " + operation + (file.isLoadPart() ? "" : " | " + file.timeOf(row));
          logged.add(line);
          if (file.isLoadPart() && isInAnotherPart(row, file, taken)) {
            repeats.add(line);
          }
        }
      }
    }
    for (String line : repeats) {
      while (Collections.frequency(logged, line) > Collections.frequency(listed, line)) {
        logged.remove(line);
      }
    }
    assertSameLines("The changelog", listed, logged);
    assertSameLines("The rejects table", lake.lines("varve.rejects", "file", "row"), rejected);
  }

  static void assertRowCounts(RunReport report, List<InputFile> fresh) {
    long read = fresh.stream().mapToLong(file -> file.rows().size()).sum();
    long logged = fresh.stream().mapToLong(file -> file.acceptedRows().size()).sum();
    assertThat(total(report, TableReport::rowsRead)).as("rows read").isEqualTo(read);
    assertThat(total(report, TableReport::rowsLogged)).as("rows logged").isEqualTo(logged);
    assertThat(total(report, TableReport::rowsRejected)).as("rejected").isEqualTo(read - logged);
    assertThat(report.exitStatus().code()).as("exit status").isEqualTo(read == logged ? 0 : 3);
  }

  /** A run of several batches may count a key in each, so only the balance is exact. */
  static void assertKeyCounts(RunReport report, Set<Key> liveBefore, Set<Key> liveAfter) {
    long inserted = total(report, table -> table.keys().inserted());
    long removed = total(report, table -> table.keys().deleted() + table.keys().imputed());
    assertThat(inserted - removed)
        .as("keys inserted less keys deleted, in %s", report)
        .isEqualTo(liveAfter.size() - liveBefore.size());
    assertThat(inserted)
        .as("keys inserted, in %s", report)
        .isGreaterThanOrEqualTo(
            liveAfter.stream().filter(key -> !liveBefore.contains(key)).count());
  }

  static boolean isInAnotherPart(InputRow row, InputFile own, List<InputFile> taken) {
    return taken.stream()
        .filter(file -> file.isLoadPart() && !file.equals(own))
        .flatMap(file -> file.acceptedRows().stream())
        .anyMatch(other -> other.key().equals(row.key()) && other.values().equals(row.values()));
  }

  private static String entry(Row row) {
    return "load".equals(row.get("_op"))
        ? row.line("_source_file", "_row", "_op")
        : row.line("_source_file", "_row", "_op", "_changed_at");
  }

  private static long total(RunReport report, ToLongFunction<TableReport> count) {
    return report.tables().stream().mapToLong(count).sum();
  }
}

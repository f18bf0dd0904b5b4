package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.config.TableSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The first records of a delimited file, seen as a run would see them.
 *
 * @param header empty if there is none
 */
public record CsvSample(List<String> header, List<List<String>> rows) {
  public static CsvSample of(Path file, TableSettings settings, int rows) throws IOException {
    Optional<CsvHeader> heading = CsvHeader.of(file, settings);
    return heading.isEmpty() ? new CsvSample(List.of(), List.of()) : read(heading.get(), rows);
  }

  /** Of one table's rows, as {@link TransactionSplitter} wrote them. */
  public static CsvSample ofTransactions(Path share, int rows) throws IOException {
    return read(new CsvHeader(CsvFile.ofShare(share), List.of(), 0), rows);
  }

  private static CsvSample read(CsvHeader heading, int most) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    heading
        .file()
        .read(
            row -> {
              if (row.line() > heading.line() && !row.fields().equals(heading.names())) {
                rows.add(row.fields());
              }
              return rows.size() < most;
            });
    return new CsvSample(heading.names(), rows);
  }
}

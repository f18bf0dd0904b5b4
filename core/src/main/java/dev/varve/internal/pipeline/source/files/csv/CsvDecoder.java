package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.MalformedRows;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.SelectedFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes a batch's delimited files into slices, one for each layout. */
public final class CsvDecoder implements AutoCloseable {
  private final Session session;
  private final TableSettings settings;
  private final Remarks remarks;
  private final Map<CsvLayout, CsvSpool> spools = new LinkedHashMap<>();
  private final Map<Long, Long> rowCounts = new HashMap<>();
  private final MalformedRows malformed;
  private @Nullable CsvSpool open;

  public CsvDecoder(Session session, TableSettings settings, Remarks remarks) {
    this.session = session;
    this.settings = settings;
    this.remarks = remarks;
    this.malformed = new MalformedRows(session.scratch());
  }

  public void add(SelectedFile selected) throws IOException {
    CsvHeader heading = CsvHeader.of(selected.file().file(), settings).orElse(null);
    if (heading == null) {
      return;
    }
    CsvFile file = heading.file();
    if (heading.names().isEmpty()) {
      copy(selected, heading, CsvLayout.headerless(file, selected.isLoad(), settings));
    } else {
      copy(
          selected,
          heading,
          new CsvLayout(heading.names(), false, file.delimiter(), selected.isLoad()));
    }
  }

  /** Adds one table's rows of a transaction file, as {@link TransactionSplitter} wrote them. */
  public void addTransactionRows(SelectedFile selected, Path rows) throws IOException {
    CsvFile file = CsvFile.ofShare(rows);
    copy(selected, new CsvHeader(file, List.of(), 0), CsvLayout.headerless(file, false, settings));
  }

  /** Adds a reject's raw text. If it now fits {@code columns}, that is its layout. */
  public void addRaw(Input input, long line, String raw, RawLayout stored) {
    rowCounts.merge(input.id(), 1L, Long::sum);
    char delimiter = stored.delimiter().charAt(0);
    CsvFile dialect = new CsvFile(Path.of(""), UTF_8, delimiter, false, false);
    List<String> declared =
        Stream.concat(
                stored.names().stream().limit(stored.flagged() ? 1 : 0),
                settings.columns().names().stream())
            .toList();
    try {
      List<Integer> widths = new ArrayList<>();
      dialect.read(new StringReader(raw), row -> widths.add(row.width()));
      boolean fitsDeclared =
          declared.containsAll(stored.names()) && widths.equals(List.of(declared.size()));
      if (!fitsDeclared && !widths.equals(List.of(stored.names().size()))) {
        throw new IOException(
            "expected %s fields, found %s"
                .formatted(
                    stored.names().size(), widths.stream().mapToInt(Integer::intValue).sum()));
      }
      boolean newLayout = fitsDeclared && declared.size() != stored.names().size();
      CsvSpool spool =
          spoolFor(
              new CsvLayout(
                  newLayout ? declared : stored.names(),
                  stored.flagged(),
                  delimiter,
                  input.load() != null));
      spool.include(input);
      dialect.read(
          new StringReader(raw),
          row -> {
            spool.add(input, line, row);
            return true;
          });
    } catch (IOException e) {
      malformed.add(input.id(), line, String.valueOf(e.getMessage()), raw, stored);
    }
  }

  public DecodedRows finish() {
    return DecodedRows.rows(
        spools.values().stream().map(spool -> spool.slice(session)).toList(),
        malformed.rows(0).stream().toList(),
        rowCounts);
  }

  @Override
  public void close() {
    if (open != null) {
      open.pause();
    }
  }

  private void copy(SelectedFile selected, CsvHeader heading, CsvLayout layout) throws IOException {
    Input input = selected.input();
    CsvSpool spool = spoolFor(layout);
    List<String> header = heading.names();
    int width = layout.names().size();
    // A header may end in delimiters that the rows lack.
    int leastWidth =
        1 + IntStream.range(0, width).filter(i -> !layout.names().get(i).isEmpty()).max().orElse(0);
    AtomicLong read = new AtomicLong();
    heading
        .file()
        .read(
            row -> {
              if (row.line() < heading.line()) {
                remarks.note(
                    "%s: the text above the header at line %s is taken for a title."
                        .formatted(input.origin().path(), heading.line()));
              }
              if (row.line() <= Math.max(heading.line(), selected.skipLines())
                  || repeatsHeader(row, header)) {
                return true;
              }
              read.incrementAndGet();
              if (row.width() >= leastWidth && row.width() <= width) {
                spool.add(input, row.line(), row);
              } else {
                malformed.add(
                    input.id(),
                    row.line(),
                    "expected %s fields, found %s".formatted(width, row.width()),
                    row.raw(layout.delimiter()),
                    layout.raw(layout.names()));
              }
              return true;
            });
    spool.include(input);
    rowCounts.put(input.id(), read.get());
  }

  /** Files that were joined end to end keep their headers. */
  private static boolean repeatsHeader(CsvRow row, List<String> header) {
    return header.size() > 1
        && row.width() == header.size()
        && row.equalsText(1, header.get(1))
        && row.fields().equals(header);
  }

  private CsvSpool spoolFor(CsvLayout layout) {
    CsvSpool spool =
        spools.computeIfAbsent(
            layout,
            l -> new CsvSpool(l, session.scratch().next(".csv"), settings.csv().nullValue()));
    if (!spool.equals(open)) {
      close();
      open = spool;
    }
    return spool;
  }
}

package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.pipeline.source.MalformedRows;
import dev.varve.internal.pipeline.source.files.SelectedFile;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * One pass over a file, which several threads may share. It passes over titles and headers, and
 * sorts the other records into rows and malformed ones.
 */
final class CsvScan implements AutoCloseable {
  private final SelectedFile selected;
  private final CsvHeader header;
  private final CsvLayout layout;
  private final MalformedRows malformed;
  private final RowSizes sizes;
  private final CsvStretches stretches;
  private final CsvSurvey survey = new CsvSurvey();
  private long rows;
  private boolean hasTitle;

  CsvScan(
      SelectedFile selected,
      CsvHeader header,
      CsvLayout layout,
      MalformedRows malformed,
      RowSizes sizes,
      CsvStretches stretches) {
    this.selected = selected;
    this.header = header;
    this.layout = layout;
    this.malformed = malformed;
    this.sizes = sizes;
    this.stretches = stretches;
  }

  /** Reads what no other thread has. */
  void read(CsvStretches.Buffer buffer, CsvSpool.Writer out) {
    Share share = new Share(out);
    stretches.read(buffer, share);
    synchronized (this) {
      rows += share.rows;
      hasTitle |= share.hasTitle;
      survey.addAll(share.survey);
    }
  }

  /** Once all threads have read: how many rows there were, malformed ones included. */
  synchronized long rows() throws IOException {
    stretches.requireRead();
    return rows;
  }

  Optional<String> checksum() {
    return stretches.checksum(selected.file().stamp().bytes());
  }

  synchronized boolean hasTitle() {
    return hasTitle;
  }

  /** Of all the records, if the file has no header. */
  synchronized CsvSurvey survey() {
    return survey;
  }

  @Override
  public void close() {
    stretches.close();
  }

  /** The records that one thread meets. */
  private final class Share implements CsvRow.Visitor {
    private final CsvSpool.Writer out;
    private final long input = selected.input().id();
    private final List<String> names = header.names();
    private final BitSet nameStarts = new BitSet();
    private final long skipped = Math.max(header.line(), selected.skipLines());
    private final long largestRow = sizes.largestRow();
    private final int width = layout.names().size();

    private final int leastWidth = CsvLayout.leastWidth(layout.names());

    private final CsvSurvey survey = new CsvSurvey();
    private long rows;
    private boolean hasTitle;

    Share(CsvSpool.Writer out) {
      this.out = out;
      names.stream()
          .map(name -> name.getBytes(UTF_8))
          .forEach(name -> nameStarts.set(startOf(name, 0, name.length)));
    }

    @Override
    public boolean visit(CsvRow row) throws IOException {
      if (names.isEmpty()) {
        survey.add(row);
      }
      hasTitle |= row.line() < header.line();
      if (row.line() <= skipped || repeatsHeader(row)) {
        return true;
      }
      if (row.length() > largestRow) {
        throw new IOException(sizes.tooLarge("the record at line " + row.line(), row.length()));
      }
      rows++;
      if (row.width() >= leastWidth && row.width() <= width) {
        out.add(input, row.line(), row);
      } else {
        reject(row);
      }
      return true;
    }

    /** The length and first byte of each field rule nearly every row out. */
    private boolean repeatsHeader(CsvRow row) throws IOException {
      if (row.width() != names.size()) {
        return false;
      }
      for (int i = 0; i < row.width(); i++) {
        if (!nameStarts.get(startOf(row.bytes(), row.start(i), row.end(i)))) {
          return false;
        }
      }
      if (header.isReorderedBy(row)) {
        throw new IOException(
            "line %d is its header again, with the columns in another order. Split the file there"
                .formatted(row.line()));
      }
      return header.isRepeatedBy(row);
    }

    private static int startOf(byte[] bytes, int start, int end) {
      return start == end ? 0 : ((end - start) & 63) << 8 | (bytes[start] & 0xff);
    }

    private void reject(CsvRow row) {
      String reason = "expected %s fields, found %s".formatted(width, row.width());
      String raw = row.raw(layout.delimiter());
      synchronized (malformed) {
        malformed.add(input, row.line(), reason, raw, layout.raw(layout.names()));
      }
    }
  }
}

package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.files.ResumePoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Compares a delimited file with a shorter version of it. Only the last record of that can have
 * been cut, but the header, the layout and local spellings are judged from many records.
 */
public final class GrownCsv {
  /** Enough to tell a record from a longer one that starts with it. */
  private record Extent(long line, int width, int length, boolean endsQuoted) {
    static final Extent NONE = new Extent(0, 0, 0, false);

    static Extent of(CsvRow row) {
      return new Extent(row.line(), row.width(), row.length(), row.isQuoted(row.width() - 1));
    }
  }

  private final CsvHeader header;
  private final TableSettings settings;
  private final CsvSurvey survey = new CsvSurvey();
  private final LocalSpellings spellings;
  private final LocalSpellings ofRest;

  /** Of what stays of the last piece, which is judged by itself if the table is logged again. */
  private final LocalSpellings ofLastPiece;

  private Extent last = Extent.NONE;
  private long firstLine;
  private boolean lastIsIntact;

  private GrownCsv(CsvHeader header, TableSettings settings) {
    this.header = header;
    this.settings = settings;
    this.spellings = new LocalSpellings(settings, header.file().delimiter());
    this.ofLastPiece = new LocalSpellings(settings, header.file().delimiter());
    this.ofRest = new LocalSpellings(settings, header.file().delimiter());
  }

  /** Takes the lines at which the pieces of the shorter version begin. */
  public static ResumePoint resume(
      Path shorter, Path grown, List<Long> pieces, TableSettings settings) throws IOException {
    CsvHeader before = CsvHeader.of(shorter, settings).orElse(null);
    CsvHeader now = CsvHeader.of(grown, settings).orElse(null);
    if (before == null
        || now == null
        || !before.isLike(now)
        || (now.names().isEmpty() && !settings.columns().earlier().isEmpty())) {
      return ResumePoint.START;
    }
    GrownCsv old = new GrownCsv(before, settings);
    old.scan(new Extent(Long.MAX_VALUE, 0, 0, false), Long.MAX_VALUE);
    GrownCsv whole = new GrownCsv(now, settings);
    whole.scan(
        old.last, pieces.stream().filter(from -> from <= old.last.line()).reduce(0L, Math::max));
    long line = old.last.line() + (whole.lastIsIntact ? 1 : 0);
    if (line <= old.firstLine || !old.layout().equals(whole.layout())) {
      return ResumePoint.START;
    }
    return old.spellings
        .unsettledIn(whole.spellings)
        .or(() -> whole.ofLastPiece.unsettledIn(whole.spellings))
        .or(() -> whole.ofRest.unsettledIn(whole.spellings))
        .map(ResumePoint::startWithout)
        .orElse(new ResumePoint(line, !whole.lastIsIntact, false, null));
  }

  /** Takes the last record of the shorter version, and the line at which its piece begins. */
  private void scan(Extent taken, long pieceFrom) throws IOException {
    int width =
        header.names().isEmpty()
            ? CsvLayout.likely(header.file(), CsvDecoder.SURVEYED_RECORDS, false, declared())
                .names()
                .size()
            : header.names().size();
    int leastWidth = header.names().isEmpty() ? width : CsvLayout.leastWidth(header.names());
    header
        .file()
        .read(
            row -> {
              if (row.line() <= header.line() || header.isRepeatedBy(row)) {
                return true;
              }
              last = Extent.of(row);
              firstLine = firstLine == 0 ? row.line() : firstLine;
              lastIsIntact |= last.equals(taken);
              survey.add(row);
              if (row.width() >= leastWidth && row.width() <= width) {
                spellings.add(row);
                if (row.line() >= taken.line() && !last.equals(taken)) {
                  ofRest.add(row);
                } else if (row.line() >= pieceFrom) {
                  ofLastPiece.add(row);
                }
              }
              return true;
            });
  }

  private DeclaredFields declared() {
    return new DeclaredFields(settings.columns().names(), settings);
  }

  /** Empty for a file with a header. */
  private Optional<CsvLayout> layout() throws IOException {
    return header.names().isEmpty()
        ? Optional.of(
            CsvLayout.headerless(survey, List.of(), header.file().delimiter(), false, declared()))
        : Optional.empty();
  }
}

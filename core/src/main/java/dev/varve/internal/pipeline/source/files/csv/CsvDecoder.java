package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.Shortcuts.Shortcut;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.MalformedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.SpoolFolder;
import dev.varve.internal.pipeline.source.files.SelectedFile;
import dev.varve.internal.pipeline.source.text.TextFormScanner;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Decodes a batch's delimited files into slices, one for each layout, on all cores. */
public final class CsvDecoder {
  /** A file is read once, with the layout and the types that so many first records suggest. */
  static final int SURVEYED_RECORDS = 100;

  /** A file that waits to be read. */
  private static final class Source {
    final SelectedFile selected;
    final CsvHeader header;
    final DeclaredFields declared;
    CsvLayout layout;

    Source(SelectedFile selected, CsvHeader header, DeclaredFields declared, CsvLayout layout) {
      this.declared = declared;
      this.selected = selected;
      this.header = header;
      this.layout = layout;
    }

    long bytes() {
      return selected.file().stamp().bytes();
    }
  }

  private final Session session;
  private final TableSettings settings;
  private final Shortcuts shortcuts;
  private final List<Source> sources = new ArrayList<>();
  private final Map<String, String> checksums = new HashMap<>();

  public CsvDecoder(Session session, TableSettings settings, Shortcuts shortcuts) {
    this.session = session;
    this.settings = settings;
    this.shortcuts = shortcuts;
  }

  public void add(SelectedFile selected) throws IOException {
    CsvHeader header = CsvHeader.of(selected.file().file(), settings).orElse(null);
    if (header != null) {
      add(selected, header);
    }
  }

  /** Adds one table's rows of a transaction file, as {@link TransactionSplitter} wrote them. */
  public void addTransactionRows(SelectedFile selected, Path rows) throws IOException {
    for (Path alike :
        TransactionSplitter.byLayout(rows, selected.input(), settings, session.scratch())) {
      add(selected, new CsvHeader(CsvFile.ofShare(alike), List.of(), 0));
    }
  }

  private void add(SelectedFile selected, CsvHeader header) throws IOException {
    CsvFile file = header.file();
    boolean load = selected.isLoad();
    Input input = selected.input();
    if (!header.names().isEmpty()) {
      sources.add(
          new Source(
              selected,
              header,
              new DeclaredFields(header.names(), settings),
              new CsvLayout(header.names(), false, file.delimiter(), load, null)));
      return;
    }
    List<String> firstRow = new ArrayList<>();
    if (!settings.columns().earlier().isEmpty()) {
      file.readFirst(1, row -> firstRow.addAll(row.fields()));
    }
    DeclaredFields declared = DeclaredFields.of(firstRow, input, settings);
    Source source =
        new Source(
            selected, header, declared, CsvLayout.likely(file, SURVEYED_RECORDS, load, declared));
    if (load
        && (source.layout.mayEndInOldValues()
            || (input.origin().revision() > 0 && source.layout.lacksData(declared)))) {
      // A reload can bear the time at which its task started, long before it was written.
      DeclaredFields written = DeclaredFields.at(input.origin().seen().modified(), settings);
      if (written.names().size()
          >= source.layout.names().size() - (source.layout.flagged() ? 1 : 0)) {
        CsvLayout layout = CsvLayout.likely(file, SURVEYED_RECORDS, true, written);
        source = layout.lacksData(written) ? source : new Source(selected, header, written, layout);
      }
    }
    sources.add(source);
  }

  /** Reads the files. The rows are of no use if any has been reported as unreadable. */
  public DecodedRows finish(Remarks remarks, BiConsumer<SelectedFile, IOException> unreadable) {
    MalformedRows malformed = new MalformedRows(session.scratch());
    Map<Source, CsvScan> scans = new LinkedHashMap<>();
    sources.forEach(source -> scans.put(source, scanOf(source, malformed)));
    List<CsvSpool> spools = new ArrayList<>();
    try {
      sources.stream()
          .collect(groupingBy(source -> source.layout, LinkedHashMap::new, toList()))
          .forEach((layout, alike) -> spools.add(spool(layout, alike, scans)));
    } finally {
      scans.values().forEach(CsvScan::close);
    }
    Map<Long, Long> rowCounts = new HashMap<>();
    boolean misjudged = false;
    for (Map.Entry<Source, CsvScan> read : scans.entrySet()) {
      Source source = read.getKey();
      try {
        rowCounts.merge(source.selected.input().id(), read.getValue().rows(), Long::sum);
        read.getValue()
            .checksum()
            .ifPresent(sum -> checksums.put(source.selected.file().path(), sum));
        misjudged |= correctLayout(source, read.getValue());
      } catch (IOException e) {
        unreadable.accept(source.selected, e);
      }
      if (read.getValue().hasTitle()) {
        remarks.note(
            "%s: the text above the header at line %s is taken for a title."
                .formatted(source.selected.input().origin().path(), source.header.line()));
      }
    }
    if (misjudged) {
      SpoolFolder.of(session).clear();
      return finish(remarks, unreadable);
    }
    return DecodedRows.rows(
        spools.stream()
            .map(spool -> spool.slice(shortcuts.allow(Shortcut.TEXT_FORMS), session.rowSizes()))
            .toList(),
        malformed.rows(0).stream().toList(),
        rowCounts);
  }

  /** By path, of those files that lacked one and were hashed as they were read. */
  public Map<String, String> checksums() {
    return checksums;
  }

  private CsvScan scanOf(Source source, MalformedRows malformed) {
    return new CsvScan(
        source.selected,
        source.header,
        source.layout,
        malformed,
        session.rowSizes(),
        new CsvStretches(
            source.header.file(),
            shortcuts.allow(Shortcut.PLAIN_CSV) ? shortcuts.stretchBytes() : 0,
            source.selected.needsChecksum()));
  }

  /** Each thread takes whole files while there are some, and then helps with the others'. */
  private CsvSpool spool(CsvLayout layout, List<Source> alike, Map<Source, CsvScan> all) {
    Source largest = Collections.max(alike, comparingLong(Source::bytes));
    List<TextForms> first = shortcuts.allow(Shortcut.TEXT_FORMS) ? firstForms(largest) : List.of();
    CsvSpool spool = new CsvSpool(layout, first, SpoolFolder.of(session).scratch(), settings);
    alike.forEach(source -> spool.include(source.selected.input()));
    List<CsvScan> scans = alike.stream().map(all::get).toList();
    long bytes = alike.stream().mapToLong(Source::bytes).sum();
    long threads = Math.min(session.cores().count(), 1 + bytes / shortcuts.stretchBytes());
    AtomicInteger next = new AtomicInteger();
    session
        .cores()
        .map(
            Stream.generate(spool::writer).limit(threads).toList(),
            out -> {
              CsvStretches.Buffer buffer = new CsvStretches.Buffer();
              for (int i = next.getAndIncrement(); i < scans.size(); i = next.getAndIncrement()) {
                scans.get(i).read(buffer, out);
              }
              scans.forEach(scan -> scan.read(buffer, out));
              out.finish();
              return out;
            });
    return spool;
  }

  /** Of each field's first values. */
  private List<TextForms> firstForms(Source source) {
    int width = source.layout.names().size();
    List<TextFormScanner> scanners = Stream.generate(TextFormScanner::new).limit(width).toList();
    byte[] nullWord = settings.csv().nullWord();
    try {
      source
          .header
          .file()
          .readFirst(
              SURVEYED_RECORDS,
              row -> {
                boolean isRow = row.line() > source.header.line() && row.width() == width;
                for (int field = 0; isRow && field < width; field++) {
                  if (!row.isNull(field, nullWord)) {
                    scanners.get(field).see(row.bytes(), row.start(field), row.end(field));
                  }
                }
              });
    } catch (IOException e) {
      // The scan meets the same problem, and reports it.
      return List.of();
    }
    return scanners.stream().map(TextFormScanner::result).toList();
  }

  /** Returns whether all of a file's records show another layout than its first did. */
  private boolean correctLayout(Source source, CsvScan scan) throws IOException {
    CsvLayout assumed = source.layout;
    // A file that has been emptied meanwhile is found to have changed.
    if (source.header.names().isEmpty() && scan.survey().rows() > 0) {
      CsvLayout found =
          CsvLayout.headerless(
              scan.survey(), List.of(), assumed.delimiter(), assumed.load(), source.declared);
      source.layout = found.names().equals(assumed.names()) ? assumed : found;
      source.layout.requireHiddenFieldsInPlace(source.declared);
    }
    return !source.layout.equals(assumed);
  }
}

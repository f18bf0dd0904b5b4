package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.MalformedRows;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.state.ledger.Headerless;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Decodes the raw text of rejects that were delimited, into a slice for each layout. */
public final class RawCsvDecoder {
  private record Target(CsvSpool spool, CsvSpool.Writer out) {}

  private final Scratch scratch;
  private final TableSettings settings;
  private final Map<CsvLayout, Target> targets = new LinkedHashMap<>();
  private final Map<Long, Long> rowCounts = new HashMap<>();
  private final MalformedRows malformed;

  public RawCsvDecoder(Scratch scratch, TableSettings settings) {
    this.scratch = scratch;
    this.settings = settings;
    this.malformed = new MalformedRows(scratch);
  }

  /** If the text now fits {@code columns} or {@code earlier_columns}, that is its layout. */
  public void add(Input input, long line, String raw, RawLayout stored) {
    rowCounts.merge(input.id(), 1L, Long::sum);
    char delimiter = stored.delimiter().charAt(0);
    CsvFile dialect = new CsvFile(Path.of(""), UTF_8, delimiter, false, false);
    try {
      List<List<String>> rows = new ArrayList<>();
      dialect.read(new StringReader(raw), row -> rows.add(row.fields()));
      List<Integer> widths = rows.stream().map(List::size).toList();
      boolean dated =
          stored.headerless() != null
              && !settings.columns().earlier().isEmpty()
              && rows.size() == 1;
      DeclaredFields fields =
          dated
              ? DeclaredFields.of(rows.get(0), input, settings)
              : new DeclaredFields(settings.columns().names(), settings);
      int flags = stored.flagged() ? 1 : 0;
      List<String> own =
          dated && widths.get(0) == stored.names().size()
              ? fields.forWidth(widths.get(0) - flags)
              : fields.names();
      List<String> declared =
          Stream.concat(stored.names().stream().limit(flags), own.stream()).toList();
      boolean fitsDeclared =
          (dated || declared.containsAll(stored.names()))
              && widths.equals(List.of(declared.size()));
      if (!fitsDeclared && !widths.equals(List.of(stored.names().size()))) {
        throw new IOException(
            "expected %s fields, found %s"
                .formatted(
                    stored.names().size(), widths.stream().mapToInt(Integer::intValue).sum()));
      }
      boolean newLayout =
          fitsDeclared
              && (dated
                  ? !declared.equals(stored.names())
                  : declared.size() != stored.names().size());
      Target target =
          targets.computeIfAbsent(
              new CsvLayout(
                  newLayout ? declared : stored.names(),
                  stored.flagged(),
                  delimiter,
                  input.load() != null,
                  newLayout ? new Headerless(own, false) : stored.headerless()),
              this::newTarget);
      target.spool.include(input);
      dialect.read(
          new StringReader(raw),
          row -> {
            target.out.add(input.id(), line, row);
            return true;
          });
    } catch (IOException e) {
      malformed.add(input.id(), line, String.valueOf(e.getMessage()), raw, stored);
    }
  }

  public DecodedRows finish(RowSizes sizes) {
    return DecodedRows.rows(
        targets.values().stream().map(target -> target.spool.slice(true, sizes)).toList(),
        malformed.rows(0).stream().toList(),
        rowCounts);
  }

  private Target newTarget(CsvLayout layout) {
    CsvSpool spool = new CsvSpool(layout, List.of(), scratch, settings);
    return new Target(spool, spool.writer());
  }
}

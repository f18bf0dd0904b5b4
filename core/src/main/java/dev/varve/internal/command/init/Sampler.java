package dev.varve.internal.command.init;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.Cores;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.files.FileRanges;
import dev.varve.internal.pipeline.source.files.SourceSamples;
import dev.varve.internal.pipeline.source.files.SourceSamples.Excerpt;
import dev.varve.internal.pipeline.source.files.SourceSamples.Folder;
import dev.varve.internal.pipeline.source.files.csv.CsvSample;
import dev.varve.internal.pipeline.source.files.csv.TransactionSplitter;
import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import dev.varve.internal.pipeline.source.files.messages.Stretches;
import dev.varve.internal.pipeline.source.files.parquet.ParquetMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads the sampled files of one folder into {@link Sample}s, by table. Event files and transaction
 * files may have rows of tables other than the folder's.
 */
final class Sampler {
  private static final int ROWS = 200;

  private final Folder folder;
  private final Session session;
  private final TableSettings settings;
  private final Map<TableName, TableSamples> tables = new HashMap<>();

  private Sampler(Folder folder, Session session, TableSettings settings) {
    this.folder = folder;
    this.session = session;
    this.settings = settings;
  }

  /** {@code columns} are those that a header would name, if they are known. */
  static Map<TableName, TableSamples> read(Folder folder, Session session, Set<String> columns) {
    ObjectNode tree = Json.object();
    columns.forEach(tree.putObject("columns")::putNull);
    Sampler sampler = new Sampler(folder, session, TableSettings.of(new SettingsNode("", tree)));
    folder.problems().forEach(problem -> sampler.own().addProblem(problem));
    for (Excerpt excerpt : folder.excerpts()) {
      try {
        sampler.read(excerpt);
      } catch (IOException | SqlFailure e) {
        String reason = VarveException.describe(e).replace(excerpt.local().toString(), "…");
        sampler.own().addProblem("Cannot read " + excerpt.path() + ": " + reason + ".");
      }
    }
    if (sampler.tables.isEmpty()) {
      sampler.own().addProblem("Its files show no rows.");
    }
    sampler.tables.values().forEach(table -> table.addFiles(folder.files()));
    return sampler.tables;
  }

  private void read(Excerpt excerpt) throws IOException {
    switch (excerpt.form()) {
      case PARQUET, PARQUET_FOOTER -> {
        if (ParquetMessages.holdsEvents(FileRanges.of(excerpt.local()))) {
          events(excerpt);
        } else {
          parquet(excerpt);
        }
      }
      case TRANSACTIONS -> transactions(excerpt);
      case TEXT -> {
        if (MessageFile.isOne(excerpt.path(), FileRanges.of(excerpt.local()))) {
          events(excerpt);
        } else {
          CsvSample csv = CsvSample.of(wholeRecords(excerpt), settings, ROWS);
          Sample.Form form = csv.header().isEmpty() ? Sample.Form.HEADERLESS : Sample.Form.CSV;
          own().add(Sample.of(form, excerpt.load(), csv.header(), csv.rows()));
        }
      }
    }
  }

  private void parquet(Excerpt excerpt) {
    Sql file =
        Sql.of("read_parquet(%s, hive_partitioning = false)", literal(excerpt.local().toString()));
    List<String> names =
        session.list(Sql.of("DESCRIBE SELECT * FROM %s", file), row -> row.getString(1));
    List<List<String>> rows = new ArrayList<>();
    if (excerpt.form() == SourceSamples.Form.PARQUET) {
      session.forEach(
          Sql.of(
              "SELECT coalesce(CAST(COLUMNS(*) AS VARCHAR), '') FROM %s LIMIT %s",
              file, number(ROWS)),
          row -> {
            List<String> fields = new ArrayList<>();
            for (int i = 1; i <= names.size(); i++) {
              fields.add(row.getString(i));
            }
            rows.add(fields);
          });
    }
    own().add(Sample.of(Sample.Form.PARQUET, excerpt.load(), names, rows));
  }

  private void transactions(Excerpt excerpt) throws IOException {
    Map<TableName, Path> shares =
        TransactionSplitter.split(wholeRecords(excerpt), settings.csv(), session.scratch());
    for (Map.Entry<TableName, Path> share : shares.entrySet()) {
      List<List<String>> rows = CsvSample.ofTransactions(share.getValue(), ROWS).rows();
      of(share.getKey()).add(Sample.of(Sample.Form.HEADERLESS, false, List.of(), rows));
    }
  }

  private void events(Excerpt excerpt) throws IOException {
    EventSamples events = new EventSamples(folder.table(), new RowReader(settings), ROWS);
    try {
      MessageFile.read(
          excerpt.local(), events, new Stretches(new Cores(1), Shortcuts.ALL, settings.csv()));
    } catch (IOException e) {
      if (!excerpt.cut()) {
        throw e;
      }
    }
    events.samples().forEach((table, sample) -> of(table).add(sample));
  }

  /** Ends a cut excerpt at a line's end that is not within quotes, and repairs its encoding. */
  private Path wholeRecords(Excerpt excerpt) throws IOException {
    String text = new String(Files.readAllBytes(excerpt.local()), UTF_8);
    int end = excerpt.cut() ? 0 : text.length();
    boolean quoted = false;
    for (int i = 0; excerpt.cut() && i < text.length(); i++) {
      quoted ^= text.charAt(i) == '"';
      end = !quoted && (text.charAt(i) == '\n' || text.charAt(i) == '\r') ? i : end;
    }
    String records = text.substring(0, end);
    if (records.contains("\uFFFD")) {
      own().addProblem("Its text is not UTF-8. Set 'encoding', such as windows-1252.");
    }
    return Files.writeString(excerpt.local(), records);
  }

  private TableSamples own() {
    return of(folder.table());
  }

  private TableSamples of(TableName table) {
    return tables.computeIfAbsent(table, name -> new TableSamples());
  }
}

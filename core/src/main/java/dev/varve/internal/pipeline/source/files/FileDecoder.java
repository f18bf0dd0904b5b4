package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import dev.varve.internal.pipeline.source.files.csv.CsvDecoder;
import dev.varve.internal.pipeline.source.files.messages.EventShare;
import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import dev.varve.internal.pipeline.source.files.messages.Messages;
import dev.varve.internal.pipeline.source.files.messages.SoleTable;
import dev.varve.internal.pipeline.source.files.messages.SpooledMessages;
import dev.varve.internal.pipeline.source.files.messages.Stretches;
import dev.varve.internal.pipeline.source.files.parquet.ParquetDecoder;
import dev.varve.internal.state.changelog.TableState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** Decodes files within one task, each by its format: Parquet, CSV or messages. */
final class FileDecoder {
  private final Session session;
  private final Shortcuts shortcuts;
  private final RowReader rows;
  private final Map<String, Share> shares;
  private final ParquetDecoder parquet;
  private final CsvDecoder csv;
  private final EventSpool events;
  private final Map<Long, Input> eventInputs = new HashMap<>();
  private final Map<String, String> checksums = new HashMap<>();

  /**
   * @param shares the table's share of each shared file, by path
   * @param freeId ids from this on are for snapshots that turn up among events
   */
  FileDecoder(
      Session session,
      TableSettings settings,
      Shortcuts shortcuts,
      TableState table,
      Map<String, Share> shares,
      long freeId) {
    this.session = session;
    this.shortcuts = shortcuts;
    this.rows = new RowReader(settings);
    this.shares = shares;
    this.parquet = new ParquetDecoder(session);
    this.csv = new CsvDecoder(session, settings, shortcuts);
    this.events = new EventSpool(session, rows, table, new AtomicLong(freeId)::getAndIncrement);
  }

  /** Throws {@link UnreadableInput}, naming every file that could not be decoded. */
  DecodedRows decode(List<SelectedFile> files, Remarks remarks) {
    Map<String, String> unreadable = new TreeMap<>();

    for (SelectedFile selected : files) {
      try {
        add(selected);
      } catch (SpooledMessages.TooLarge e) {
        unreadable.put(selected.file().path(), FileProblems.describe(requireNonNull(e.getCause())));
      } catch (IOException e) {
        unreadable.put(selected.file().path(), FileProblems.describe(e));
      }
    }
    DecodedRows typed = parquet.finish(unreadable);
    DecodedRows text =
        csv.finish(
            remarks, (file, e) -> unreadable.put(file.file().path(), FileProblems.describe(e)));
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(toTell(unreadable));
    }

    return typed
        .plus(text)
        .plus(events.finish(session, List.copyOf(eventInputs.values()), 0, remarks));
  }

  /** Those that decoding has computed on the way, by path. */
  Map<String, String> checksums() {
    checksums.putAll(csv.checksums());
    return checksums;
  }

  Map<String, String> findDamaged(List<SelectedFile> files) {
    Map<String, String> damaged = new TreeMap<>();
    for (SelectedFile selected : files) {
      try {
        if (!selected.file().isShared()
            && !isReadAsMessages(selected)
            && isParquet(selected.file())) {
          parquet.add(selected);
        }
      } catch (IOException e) {
        damaged.put(selected.file().path(), FileProblems.describe(e));
      }
    }
    damaged.putAll(parquet.findDamaged());
    return toTell(damaged);
  }

  private Map<String, String> toTell(Map<String, String> reasons) {
    if (!rows.settings().privacy().isEmpty()) {
      reasons.replaceAll((path, reason) -> Quotations.removedFromParentheses(reason));
    }
    return reasons;
  }

  private void add(SelectedFile selected) throws IOException {
    SourceFile file = selected.file();
    if (file.isShared()) {
      addShare(selected, requireNonNull(shares.get(file.path())));
    } else if (isReadAsMessages(selected)) {
      MessageFile.read(file.file(), into(selected), stretches());
    } else if (isParquet(file)) {
      parquet.add(selected);
    } else {
      csv.add(selected);
    }
  }

  private void addShare(SelectedFile selected, Share share) throws IOException {
    if (share.folder().anyPrivate()) {
      events.withholdStrays();
    }
    if (share instanceof Share.WholeFile whole) {
      addWholeFile(selected, whole);
      return;
    }
    Path copy = ((Share.Copied) share).copy().fetch(session.scratch());
    if (SharedFiles.isTransactions(selected.file())) {
      csv.addTransactionRows(selected, copy);
    } else {
      EventShare.replay(copy, into(selected), stretches());
    }
  }

  private void addWholeFile(SelectedFile selected, Share.WholeFile share) throws IOException {
    SourceFile file = selected.file();
    HashedInput hashed = selected.needsChecksum() ? new HashedInput(file.file()) : null;
    try (InputStream in = hashed == null ? Files.newInputStream(file.file()) : hashed.stream()) {
      if (!SoleTable.whileReading(in, share.folder(), into(selected), stretches())
          .equals(Optional.of(share.table()))) {
        throw SharedFiles.changed();
      }
    }
    if (hashed != null && hashed.bytesRead() == file.stamp().bytes()) {
      Input input = selected.input();
      String checksum = hashed.checksum();
      checksums.put(file.path(), checksum);
      // The inputs for the file's snapshots take their origin from this one.
      eventInputs.put(input.id(), input.with(input.origin().withChecksum(checksum)));
    }
  }

  private Stretches stretches() {
    return new Stretches(session.cores(), shortcuts, rows.settings().csv());
  }

  static boolean holdsMessages(SourceFile file) throws IOException {
    return MessageFile.isOne(file.name(), FileRanges.of(file.file()));
  }

  /** Another pipeline's history may well have kept the columns that flattening adds. */
  private static boolean isReadAsMessages(SelectedFile selected) throws IOException {
    SourceFile file = selected.file();
    return holdsMessages(file)
        && (!selected.input().origin().isImport() || MessageFile.isJsonOrAvro(file.file()));
  }

  static boolean isParquet(SourceFile file) throws IOException {
    return FileBytes.startsWith(file.file(), "PAR1")
        || Names.fold(file.name()).contains(".parquet");
  }

  private Messages into(SelectedFile selected) {
    eventInputs.put(selected.input().id(), selected.input());
    events.expect(selected.input());
    return new SpooledMessages(events, rows, selected.input().id(), selected.skipLines());
  }
}

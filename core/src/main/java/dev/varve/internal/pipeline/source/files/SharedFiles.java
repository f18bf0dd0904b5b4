package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.csv.TransactionSplitter;
import dev.varve.internal.pipeline.source.files.messages.EventFileSplitter;
import dev.varve.internal.state.ledger.Origin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Files whose rows say which table they are for: events, and DMS's {@code CDC_TXN} files. Each is
 * cut up at most once a round.
 */
final class SharedFiles {
  /** One table's share of each such file. */
  interface Table {
    FileHandle shareOf(SourceFile file) throws IOException;
  }

  /** What cutting a file gave: its shares, or else a failure. */
  private record Cut(
      String path,
      String checksum,
      Map<TableName, FileHandle> shares,
      @Nullable IOException failure) {}

  /** A file, with what its folder says of it. */
  private record Uncut(SourceFile file, TableName folderTable, TableSettings settings) {}

  private final TaskRunner runner;
  private final Config config;
  private final Checksums checksums;

  private final List<SourceFile> files = new ArrayList<>();
  private final Map<String, TableName> folderTables = new HashMap<>();
  private final Map<String, Cut> cuts = new HashMap<>();

  /**
   * What one round may take.
   *
   * @param moving files that must wait; those that do not fit the round are added
   * @param offered files that earlier rounds of this backlog have cut; this round's are added
   */
  record Round(Set<String> moving, Set<String> offered, long bytes) {}

  SharedFiles(TaskRunner runner, Config config, Checksums checksums) {
    this.checksums = checksums;
    this.runner = runner;
    this.config = config;
  }

  static boolean isTransactions(SourceFile file) {
    return file.name().startsWith("CDC_TXN");
  }

  void add(SourceFile file, TableName folderTable) {
    files.add(file);
    folderTables.put(file.path(), folderTable);
  }

  /**
   * Offers each file to its tables. The ledger remembers those, so old files are not read. Returns
   * whether new files were left for another round.
   */
  boolean offer(
      Supplier<List<Origin>> ledger,
      Round round,
      Map<TableName, List<SourceFile>> tables,
      List<String> problems) {
    Map<String, List<Origin>> known =
        files.isEmpty() ? Map.of() : ledger.get().stream().collect(groupingBy(Origin::path));
    List<SourceFile> fresh = files.stream().filter(file -> taken(file, known).isEmpty()).toList();
    boolean more = ration(fresh, round);
    cutAll(fresh.stream().filter(file -> !round.moving().contains(file.path())).toList());
    for (SourceFile file : files) {
      try {
        Optional<Origin> same = taken(file, known);
        List<String> names;
        if (round.moving().contains(file.path())) {
          names =
              known.getOrDefault(file.path(), List.of()).stream()
                  .flatMap(origin -> origin.tables().stream())
                  .distinct()
                  .toList();
        } else if (same.isPresent()) {
          names = same.get().tables();
        } else {
          names = cut(file).keySet().stream().map(TableName::toString).toList();
        }
        SourceFile shared = file.sharedBy(names);
        names.forEach(
            name ->
                tables
                    .computeIfAbsent(TableName.parse(name), table -> new ArrayList<>())
                    .add(shared));
      } catch (IOException e) {
        String what =
            file.isUnchanged() ? FileProblems.describe(e) : "it changed while it was being read";
        problems.add("Cannot read " + file.path() + ": " + what + ". It stays pending.");
      }
    }
    return more;
  }

  private static Optional<Origin> taken(SourceFile file, Map<String, List<Origin>> known) {
    return known.getOrDefault(file.path(), List.of()).stream()
        .filter(origin -> origin.seen().equals(file.stamp()))
        .findFirst();
  }

  /**
   * The shares of a whole backlog would fill the disk. A file that no table took is not tried
   * twice.
   */
  private static boolean ration(List<SourceFile> fresh, Round round) {
    long bytes = 0;
    boolean more = false;
    for (SourceFile file : fresh) {
      if (round.offered().contains(file.path())) {
        round.moving().add(file.path());
      } else if (bytes >= round.bytes()) {
        more |= round.moving().add(file.path());
      } else if (!round.moving().contains(file.path())) {
        round.offered().add(file.path());
        bytes += file.stamp().bytes();
        file.handle().expect();
      }
    }
    return more;
  }

  Table of(TableName table) {
    return file ->
        cut(file).entrySet().stream()
            .filter(share -> share.getKey().toString().equals(table.toString()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElseThrow(() -> new IOException("it has changed while it was being read"));
  }

  private synchronized Map<TableName, FileHandle> cut(SourceFile file) throws IOException {
    if (!cuts.containsKey(file.path())) {
      cutAll(List.of(file));
    }
    Cut cut = requireNonNull(cuts.get(file.path()));
    if (cut.failure != null) {
      throw cut.failure;
    }
    return cut.shares;
  }

  private synchronized void cutAll(List<SourceFile> some) {
    Map<TableName, TableSettings> settings = new HashMap<>();
    List<Uncut> uncut = new ArrayList<>();
    for (SourceFile file : some) {
      TableName table = requireNonNull(folderTables.get(file.path()));
      uncut.add(new Uncut(file, table, settings.computeIfAbsent(table, config::table)));
    }
    List<List<Cut>> done =
        runner.map(
            "sharing out",
            runner.runs(uncut, one -> one.file.size()),
            run -> Size.sum(run, one -> one.file.size()),
            (task, run) -> {
              try (FileFetcher fetcher = new FileFetcher(task)) {
                List<SourceFile> brought =
                    run.stream().map(one -> fetcher.bring(one.file)).toList();
                return IntStream.range(0, run.size())
                    .mapToObj(i -> split(task.scratch(), run.get(i), brought.get(i)))
                    .toList();
              }
            });
    for (Cut cut : done.stream().flatMap(List::stream).toList()) {
      cuts.put(cut.path, cut);
      // Each of its tables will ask for the checksum, which must not fetch it again.
      checksums.remember(cut.path, cut.checksum);
    }
  }

  private static Cut split(Scratch scratch, Uncut uncut, SourceFile file) {
    try {
      Map<TableName, FileHandle> shares = new LinkedHashMap<>();
      (isTransactions(file)
              ? TransactionSplitter.split(file.file(), uncut.settings.csv(), scratch)
              : EventFileSplitter.split(file.file(), uncut.folderTable, scratch))
          .forEach((table, path) -> shares.put(table, new FileHandle.Local(path)));
      Cut cut = new Cut(file.path(), Checksums.compute(file), shares, null);
      file.handle().release();
      return cut;
    } catch (IOException e) {
      return new Cut(file.path(), "", Map.of(), e);
    }
  }
}

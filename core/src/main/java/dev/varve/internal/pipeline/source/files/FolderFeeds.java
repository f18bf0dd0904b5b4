package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.Config;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.OriginFeeds;
import dev.varve.internal.pipeline.source.OriginFeeds.Member;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the feeds of a round's files, and leads folders to the tables whose {@code from} names
 * them.
 */
final class FolderFeeds {
  private final Config config;
  private final Routes routes;
  private final Tuning tuning;
  private final Set<String> beingWritten;
  private final FileFeed.Round round;

  FolderFeeds(Config config, Tuning tuning, Set<String> beingWritten, FileFeed.Round round) {
    this.config = config;
    this.routes = config.routes();
    this.tuning = tuning;
    this.beingWritten = beingWritten;
    this.round = round;
  }

  /** Files of events are listed under their tables' names in the lake already. */
  static TableName tableOf(SourceFile file, TableName listedUnder, Routes routes) {
    return holdsEvents(file) ? listedUnder : routes.tableOf(TableOrigin.named(listedUnder));
  }

  /** Takes all of a table's files, by the names under which they are listed. */
  Feed of(TableName table, Map<TableName, List<SourceFile>> files) {
    TableSettings settings = config.table(table);
    if (!settings.from().isSet()) {
      // The files of a folder that has gone to another table have not vanished.
      return routes.askingFor(TableOrigin.named(table)).isPresent() && files.isEmpty()
          ? Feed.empty()
          : feed(table, table, settings, files.getOrDefault(table, List.of()));
    }
    Map<TableName, Member> folders = new TreeMap<>();
    List<SourceFile> events = new ArrayList<>();
    boolean ownPath = config.tableFolders().containsKey(table);
    files.forEach(
        (source, own) -> {
          Map<Boolean, List<SourceFile>> kinds =
              own.stream()
                  .collect(
                      Collectors.partitioningBy(
                          file -> holdsEvents(file) || (ownPath && source.equals(table))));
          events.addAll(requireNonNull(kinds.get(true)));
          List<SourceFile> others = requireNonNull(kinds.get(false));
          if (!others.isEmpty()) {
            folders.put(source, member(table, source, settings, others));
          }
        });
    Member ofEvents = new Member(null, feed(table, table, settings, events), false);
    return new OriginFeeds(
        settings.from(),
        state -> {
          // A folder whose files have all gone may have been truncated.
          if (events.isEmpty()) {
            emptied(state)
                .forEach(
                    source ->
                        folders.computeIfAbsent(
                            source, same -> member(table, source, settings, List.of())));
          }
          return Stream.concat(
                  Stream.of(ofEvents).filter(any -> !events.isEmpty() || folders.isEmpty()),
                  folders.values().stream())
              .toList();
        },
        files.values().stream()
            .flatMap(List::stream)
            .mapToLong(file -> file.stamp().bytes())
            .sum());
  }

  /** The folders that a table's {@code from} still names, and from which it has had files. */
  private Stream<TableName> emptied(TableState state) {
    return state.origins().origins().stream()
        .map(KnownOrigins.Known::origin)
        .filter(origin -> origin.equals(TableOrigin.named(origin.tableName())))
        .filter(origin -> routes.askingFor(origin).isPresent())
        .map(TableOrigin::tableName);
  }

  private Member member(
      TableName table, TableName source, TableSettings settings, List<SourceFile> files) {
    return new Member(
        TableOrigin.named(source), feed(table, source, settings.withoutFrom(), files), false);
  }

  private Feed feed(
      TableName table, TableName source, TableSettings settings, List<SourceFile> files) {
    return new FileFeed(table, source, settings, tuning, files, beingWritten, round);
  }

  private static boolean holdsEvents(SourceFile file) {
    return file.isShared() && !SharedFiles.isTransactions(file);
  }
}

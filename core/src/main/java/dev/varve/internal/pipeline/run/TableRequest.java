package dev.varve.internal.pipeline.run;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableState;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a round is to do for one table.
 *
 * @param settings for a table in a given state; empty if this run is not the one that feeds it
 * @param source the folder that the input comes from, if it is one
 * @param acceptsLoads asked only if the batch after a state has doubtful loads
 * @param acceptsSource asked only if that batch has a second origin
 * @param rebuild whether mirror and history are to be made from the changelog alone
 * @param runTime the time of input that carries none
 * @param mayPurge whether a rebuild may remove what stricter privacy settings no longer allow
 */
public record TableRequest(
    TableName table,
    Feed feed,
    Function<@Nullable ChangelogMarker, Optional<TableSettings>> settings,
    @Nullable String source,
    Predicate<TableState> acceptsLoads,
    Predicate<TableState> acceptsSource,
    boolean rebuild,
    long runTime,
    boolean mayPurge) {

  /** One that purges nothing. */
  public TableRequest(
      TableName table,
      Feed feed,
      Function<@Nullable ChangelogMarker, Optional<TableSettings>> settings,
      @Nullable String source,
      Predicate<TableState> acceptsLoads,
      Predicate<TableState> acceptsSource,
      boolean rebuild,
      long runTime) {
    this(table, feed, settings, source, acceptsLoads, acceptsSource, rebuild, runTime, false);
  }

  /** One that accepts no other origin either. */
  public TableRequest(
      TableName table,
      Feed feed,
      Function<@Nullable ChangelogMarker, Optional<TableSettings>> settings,
      @Nullable String source,
      Predicate<TableState> acceptsLoads,
      boolean rebuild,
      long runTime) {
    this(table, feed, settings, source, acceptsLoads, state -> false, rebuild, runTime);
  }
}

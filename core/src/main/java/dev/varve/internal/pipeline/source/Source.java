package dev.varve.internal.pipeline.source;

import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Plugins;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds new input, round after round. A plain run of a folder has only one. */
public interface Source extends AutoCloseable {
  /**
   * What a round found.
   *
   * @param problems with input that belongs to no one table
   * @param more whether the input that was there at the start has yet to be read to its end
   */
  record Found(Map<TableName, Feed> feeds, List<String> problems, boolean more) {}

  /** The feeds may use the session's scratch space. */
  Found find(Session session, Catalog catalog, RoundDeadline deadline);

  /** The feed of a table for which nothing was found. */
  default Feed emptyFeed(TableName table) {
    return Feed.empty();
  }

  /** Called after a round's commits, with the tables that did not take all they were offered. */
  void finished(Set<TableName> unfinished);

  /**
   * Asked after {@link #finished}: whether the round has shown that it was not offered all input.
   */
  default boolean overlookedInput() {
    return false;
  }

  /** Called after a round that failed as a whole. */
  default void reset() {}

  @Override
  default void close() {}

  /** Opens a source that has a module of its own. */
  static Source open(Config config, Tuning tuning, RunOptions options) {
    return Plugins.find(Source.Kind.class, config.sourceKind(), Source.Kind::name)
        .orElseThrow(
            () ->
                VarveException.wrongSettings(
                    "The source '%1$s' needs varve-%1$s on the class path.", config.sourceKind()))
        .open(config, tuning, options);
  }

  /** A kind of source, found through {@link java.util.ServiceLoader}. */
  interface Kind {
    /** The setting under {@code source} that chooses it. */
    String name();

    Source open(Config config, Tuning tuning, RunOptions options);
  }
}

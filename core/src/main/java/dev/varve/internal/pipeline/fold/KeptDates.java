package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.state.changelog.TableLog;

/**
 * Marks among a changelog row's unavailable columns, which keep its version's date once retention
 * has removed the earlier changes that decided it.
 */
public final class KeptDates {
  /** Goes before the time, in microseconds, before which the row does not take effect. */
  private static final Sql FROM = literal("*from ");

  /** Says that the row's version is not dated by {@code row_time}. */
  private static final Sql NO_ROW_TIME = literal("*no row_time");

  private KeptDates() {}

  /**
   * SQL for a list of unavailable columns with more marks; NULL if it is empty.
   *
   * @param from NULL for no mark
   */
  public static Sql marked(Sql list, Sql from, Sql noRowTime) {
    return Sql.of(
        """
        nullif(list_sort(list_distinct(list_concat(%s, [%s || %s, CASE WHEN %s THEN %s END]))), [])\
        """,
        list, FROM, from, noRowTime, NO_ROW_TIME);
  }

  /** SQL for just the marks of a list. */
  public static Sql among(Sql list) {
    return Sql.of(
        "list_filter(%s, lambda name: starts_with(name, %s) OR name = %s)",
        list, FROM, NO_ROW_TIME);
  }

  /** Whether a log's rows may have marks. */
  public static boolean mayExist(TableLog log) {
    return log.state().removal() != null;
  }

  /**
   * SQL for when a changelog row takes effect, given the time that it would have without a mark.
   */
  static Sql time(TableLog log, Sql unmarked) {
    return mayExist(log)
        ? Sql.of(
            """
            greatest(%1$s, CASE WHEN _unavailable IS NOT NULL THEN list_max(list_transform(_unavailable, lambda name:
              CASE WHEN starts_with(name, %2$s) THEN TRY_CAST(name[length(%2$s) + 1:] AS BIGINT) END)) END)\
            """,
            unmarked, FROM)
        : unmarked;
  }

  /** The condition that an event's version is dated by its change, given its missing columns. */
  static Sql ignoresRowTime(TableLog log, Sql missing) {
    return mayExist(log) && log.settings().rowTime() != null
        ? Sql.of("(list_contains(%s, %s) IS TRUE)", missing, NO_ROW_TIME)
        : Sql.FALSE;
  }
}

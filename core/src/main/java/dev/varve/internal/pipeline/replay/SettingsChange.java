package dev.varve.internal.pipeline.replay;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What today's settings would make otherwise of a table's old rows than those which read them did.
 *
 * @param any whether a setting has changed that a rebuild applies, even if no row would differ
 * @param differences in words; empty if no row that counts would differ
 * @param retyped the columns whose present type is in doubt
 */
public record SettingsChange(boolean any, List<String> differences, Set<String> retyped) {
  public static final SettingsChange NONE = new SettingsChange(false, List.of(), Set.of());

  /** Whether {@link #of} can find anything in a run. This reads nothing. */
  public static boolean isPossible(TableSettings recorded, TableSettings now) {
    Function<TableSettings, List<Object>> parts =
        of ->
            List.of(
                of.capture(),
                of.columns(),
                of.csv(),
                of.loads(),
                of.layout(Output.CHANGELOG).names());
    return !parts.apply(recorded).equals(parts.apply(now));
  }

  /**
   * Compares today's settings with a committed log, and notes those that cannot reach its rows.
   *
   * @param rebuild whether to look also at settings that the log records without having applied
   *     them, as release 0.1.0 left it
   */
  public static SettingsChange of(
      Session session,
      Catalog catalog,
      TableLog log,
      TableSettings now,
      boolean rebuild,
      Remarks remarks) {
    OldInput old = OldInput.of(session, catalog, log, now, Map.of());
    new UnappliedSettings(log, now, old).tell(remarks);
    return new SettingsComparison(session, log, now, old, rebuild).result();
  }
}

package dev.varve.internal.pipeline.replay;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.EarlierPrivacy;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retractions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What today's privacy settings would do to the rows and rejects that a table has stored.
 *
 * @param losses in words, what would be gone for good
 * @param added the computed columns that old rows would gain
 * @param clears whether the losses include values that the settings do not ask to be removed
 * @param earlier what the changelog's marker is to say of old inputs once it records the settings
 */
public record PrivacyChange(
    List<String> losses, Set<String> added, boolean clears, List<EarlierPrivacy> earlier) {
  /** For a table whose settings are the recorded ones. */
  public static PrivacyChange none(@Nullable ChangelogMarker marker) {
    return new PrivacyChange(
        List.of(), Set.of(), false, marker == null ? List.of() : marker.earlierPrivacy());
  }

  /**
   * The settings for a table. One that has been taken over gets no more input, so nothing can mix
   * with its old values, and it keeps its privacy settings unless today's hide more.
   */
  public static TableSettings settingsFor(@Nullable ChangelogMarker marker, TableSettings now) {
    return marker == null
            || marker.origins().heir() == null
            || PrivacyDifference.addsTo(marker.tableSettings().privacy(), now.privacy())
        ? now
        : now.withValuesOf(marker.tableSettings(), PrivacySettings.SETTINGS);
  }

  /** Whether {@link #of} can find anything. This reads nothing. */
  public static boolean isPossible(ChangelogMarker marker, TableSettings now) {
    return PrivacyDifference.isPossible(marker, now);
  }

  /**
   * Compares a committed log with today's settings, and notes what they cannot bring back. It fails
   * if they cannot be applied to the old rows.
   */
  public static PrivacyChange of(
      Session session, Catalog catalog, TableLog log, TableSettings now, Remarks remarks) {
    PrivacyDifference difference = new PrivacyDifference(log, now);
    PrivacyComparison comparison = new PrivacyComparison(session, log.schema(), difference);
    if (difference.mayAlterRows()) {
      compare(session, catalog, log, now, comparison, remarks);
    }
    String reload = "The old values are gone, and a reload brings the current ones.";
    if (!difference.relaxed().isEmpty() && !log.taken().isEmpty()) {
      remarks.note(
          "%s may now let more through, but old rows stay as they were stored. %s"
              .formatted(PrivacyComparison.quoted(difference.relaxed()), reload));
    }
    if (difference.replacesFilter() && !log.taken().isEmpty()) {
      remarks.note(
          "If the new 'where' lets in rows that the old one kept out, their old values are gone,"
              + " and a reload brings the current ones.");
    }
    if (!comparison.lacking().isEmpty()) {
      remarks.note(
          "Old rows have NULL in %s. %s"
              .formatted(PrivacyComparison.quoted(comparison.lacking()), reload));
    }
    return new PrivacyChange(
        comparison.losses(), comparison.added(), comparison.clears(), difference.earlier());
  }

  private static void compare(
      Session session,
      Catalog catalog,
      TableLog log,
      TableSettings now,
      PrivacyComparison comparison,
      Remarks remarks) {
    OldInput old = OldInput.of(session, catalog, log, now, Map.of());
    OldRowProtector protector = new OldRowProtector(session, log, now);
    Function<TableLog, DecodedRows> rowsOf =
        some ->
            DecodedRows.rows(
                new LoggedSlices(session, some, now, old)
                    .sparingRepeats()
                    .of(some.entries(), protector::mayRetype, name -> true, (task, rows) -> rows),
                List.of(),
                Map.of());
    DecodedRows counting = rowsOf.apply(log);
    protector.checkNames(counting, remarks);
    comparison.add(counting, protector.counting(counting));
    DecodedRows retracted = rowsOf.apply(log.retracted());
    comparison.add(retracted, protector.retracted(retracted));
    if (!Rejects.holders(log.taken()).isEmpty()) {
      DecodedRows rejects =
          new RejectDecoder(
                  session, now, log.state().known(log.taken(), log.retractions()), old.fields())
              .decode(
                  new Rejects(catalog).standing(log.table(), log.taken(), Retractions.NONE),
                  old.inputs(),
                  new Remarks());
      comparison.add(rejects, protector.rejects(rejects, 0));
    }
  }

  /** Whether the changelog must be written again before it can record the settings. */
  public boolean altersRows() {
    return purges() || !added.isEmpty();
  }

  public boolean purges() {
    return !losses.isEmpty();
  }

  /** What goes, as the object of a sentence. */
  public String whatGoes() {
    return String.join("; ", losses);
  }

  /** What a rebuild would do, as the predicate of a sentence. */
  public String effect() {
    return purges()
        ? "remove for good " + whatGoes()
        : "add " + PrivacyComparison.quoted(new TreeSet<>(added));
  }
}

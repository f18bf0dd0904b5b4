package dev.varve;

import dev.varve.internal.pipeline.source.Remarks;
import java.time.Instant;
import java.util.List;

/**
 * What an erasure removed from where, and what is left for others to remove. It does not have the
 * erased values.
 *
 * @param columns those that the values were given for; none if it only finished an earlier erasure
 * @param values how many keys or values were given
 * @param unseen the places, from 1, of those that the lake had never seen, if that was checked
 * @param tables those that it concerns. One that was named comes first
 * @param warnings where an erasure by a column may leave the person's rows. Such a table is among
 *     {@code tables} only if it was named, or something was found in it
 * @param problems why the erasure is not complete yet
 */
public record Receipt(
    boolean dryRun,
    Instant finishedAt,
    List<String> columns,
    long values,
    List<Long> unseen,
    List<Table> tables,
    List<Warning> warnings,
    List<String> problems) {
  /**
   * One source table's part.
   *
   * @param changelogRows those that went, or lost their values
   * @param unreadRejects rejects that stay, and do not say whose they are
   * @param sources files and topics from which the rows came. Varve never touches them
   */
  public record Table(
      String table,
      long mirrorRows,
      long historyRows,
      long changelogRows,
      long rejects,
      long unreadRejects,
      List<String> sources,
      List<Messages> messages) {
    public boolean foundNothing() {
      return mirrorRows + historyRows + changelogRows + rejects == 0;
    }

    /** Whether its figures are all 0, and would mislead because one of some warnings is on it. */
    public boolean isInconclusive(List<Warning> warnings) {
      return foundNothing()
          && unreadRejects == 0
          && warnings.stream().anyMatch(warning -> warning.table().equals(table));
    }
  }

  /**
   * Why a table may keep rows of the person.
   *
   * @param kind left_out, computed, hashed, nested or other_spelling
   * @param message names the table, and says what to do
   */
  public record Warning(String table, String kind, String message) {}

  /** Where in a topic the rows came from. */
  public record Messages(String topic, int partition, List<Long> offsets) {}

  /** Sentences on the values that the lake has never seen, given their places among so many. */
  public static String describeUnseen(List<Long> unseen, long values) {
    return "The lake has never seen %s. A typo would leave the person's rows, and bar somebody else's."
        .formatted(
            values == 1
                ? "that value"
                : (unseen.size() == 1 ? "entry " : "the entries ")
                    + Remarks.some(unseen.stream().map(String::valueOf).toList()));
  }

  public ExitStatus exitStatus() {
    return problems.isEmpty() ? ExitStatus.DONE : ExitStatus.FAILED;
  }
}

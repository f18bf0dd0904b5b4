package dev.varve.truth;

/**
 * Counts of stories. Each is in one of the first four.
 *
 * @param moments at which a history was compared
 */
record Tally(
    int unasked, int waited, int answered, int failed, int clean, int cleanAsked, int moments) {
  static final Tally NONE = new Tally(0, 0, 0, 0, 0, 0, 0);

  Tally plus(Tally other) {
    return new Tally(
        unasked + other.unasked,
        waited + other.waited,
        answered + other.answered,
        failed + other.failed,
        clean + other.clean,
        cleanAsked + other.cleanAsked,
        moments + other.moments);
  }

  @Override
  public String toString() {
    return ("%d seeds: %d equal without a question, %d equal after an answer, %d equal after a stop"
            + " that more files ended, %d failed. Of %d clean pipelines, %d were asked. Histories"
            + " were compared at %d moments.")
        .formatted(
            unasked + waited + answered + failed,
            unasked,
            answered,
            waited,
            failed,
            clean,
            cleanAsked,
            moments);
  }
}

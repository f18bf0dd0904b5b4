package dev.varve.truth;

import dev.varve.truth.Bucket.View;
import java.util.List;
import java.util.Set;

/**
 * All that one seed gives.
 *
 * @param table its name, which no other seed's has
 * @param traits the settings and incidents that were drawn
 * @param clean whether nothing happened that could call for a question
 * @param views what each run finds
 */
record Story(
    long seed,
    String table,
    Set<Enum<?>> traits,
    boolean clean,
    Database database,
    List<View> views,
    Evidence evidence,
    Operator operator,
    Timeline timeline) {}

package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Session;
import java.util.List;

/** What a {@link Stage} holds: one task for each item. */
record Job<I, R>(Work<I, R> work, List<I> items) {
  R run(Session session, int task) {
    return work.run(session, items.get(task));
  }
}

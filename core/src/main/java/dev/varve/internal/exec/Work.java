package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Session;
import java.io.Serializable;

/**
 * What a task does with its item. It may run on another machine, and more than once, so it acts
 * only through its result. The working files and the {@linkplain Rows#in session's rows} that it
 * captures or returns travel with it.
 */
public interface Work<I, R> extends Serializable {
  R run(Session session, I item);
}

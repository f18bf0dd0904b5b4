package dev.varve.database.capture;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource.LiveTable;
import dev.varve.internal.state.changelog.TableState;
import java.util.Map;

/** A look at a database's tables, by the names that they have there. It changes nothing. */
public interface DatabaseProbe extends AutoCloseable {
  /**
   * The tables as they are now. Those that are excluded, or gone, are left out.
   *
   * @param mirrored for each table, the inputs that its mirror reflects
   */
  Map<TableName, LiveTable> read(Session session, Map<TableName, TableState> mirrored);

  @Override
  void close();
}

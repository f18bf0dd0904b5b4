package dev.varve.internal.format;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.format.parquet.Rewriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The tables of one lake. Safe for use from several threads. */
public interface Catalog extends AutoCloseable {
  List<TableName> tables();

  /**
   * Those of some tables that {@link TableFormat#recover} would have to put right. None in a format
   * whose folders are its catalog.
   */
  default List<Discrepancy> discrepancies(Predicate<TableName> tables) {
    return List.of();
  }

  /** Whether a command should look for {@link #discrepancies} before it starts. */
  default boolean needsChecking() {
    return false;
  }

  Optional<Table> load(TableName name);

  /**
   * Plans a commit on top of a loaded table, or one that creates it. Writes nothing.
   *
   * <p>Columns match by name. One whose type does not {@linkplain #widensInPlace widen in place} is
   * replaced by an empty column, and one that the layout lacks is dropped.
   */
  Write begin(TableName name, @Nullable Table base, Layout layout);

  /**
   * Plans a commit that keeps the table's columns, partitioning and properties as they are.
   *
   * <p>To take rows off the disk, commit the edit of {@link Rewriter#without} with a marker, which
   * may be the table's present one, and then {@link #purge} the table.
   */
  Write begin(Table base, Storage storage);

  Housekeeping housekeeping(Table table);

  /**
   * Leaves nothing of a table but its live files: no earlier commit, no statistics of removed
   * files, no old metadata, and no unused file in its folder, however new. Dead rows in live files
   * stay. It is safe to repeat, and must be repeated after any failure.
   *
   * <p>Varve's commits in flight are fenced: each either is kept whole, or fails and is made again.
   * Files that such a commit writes after the purge has begun stay until the next one. Other
   * engines are not fenced, so none may be writing the table. Readers of earlier commits fail.
   *
   * @throws CommitConflict if another commit came between
   * @throws dev.varve.VarveException if a tag, a branch or a property forbids it, or if a table
   *     with a marker has a {@link Table#foreignChange}
   */
  void purge(TableName name);

  /** Plans to remove a table, or what is left of one that is damaged or partly removed. */
  Removal removal(TableName name);

  /** Whether files with one flat type can be read as another without being rewritten. */
  boolean widensInPlace(Type from, Type to);

  @Override
  void close();
}

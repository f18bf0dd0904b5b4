package dev.varve.internal.state.ledger;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TableWriter;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.ParquetWriter;
import dev.varve.internal.format.parquet.Scan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One of the lake's own tables, to which all source tables append. */
public final class SystemTable {
  private static final int TRIES = 5;

  private final Catalog catalog;
  private final TableName name;
  private final List<Field> fields;

  public SystemTable(Catalog catalog, TableName name, List<Field> fields) {
    this.catalog = catalog;
    this.name = name;
    this.fields = fields;
  }

  public boolean exists() {
    return catalog.load(name).isPresent();
  }

  /** For a table from which nobody else may take rows, and to which nobody else may add any. */
  public void requireUnchanged() {
    catalog
        .load(name)
        .flatMap(Table::foreignChange)
        .ifPresent(
            how -> {
              throw VarveException.internal(
                  "Varve relies on %s, but %s. Put it back as Varve left it;"
                      + " docs/how-to/engines.md says how.",
                  name, how);
            });
  }

  /** The rows as they are now, under their column names. */
  public Relation relation() {
    Optional<Table> table = catalog.load(name);
    return scan(
        fields,
        table.map(Table::fields).orElse(List.of()),
        table.map(Table::files).orElse(List.of()));
  }

  /** As {@link #relation}, for an engine. */
  public Rows rows() {
    Optional<Table> table = catalog.load(name);
    List<StoredField> stored = table.map(Table::fields).orElse(List.of());
    List<Field> wanted = fields;
    return Rows.of(
        table.map(Table::files).orElse(List.of()),
        (session, files, narrow) -> narrow.apply(scan(wanted, stored, files)));
  }

  /** Appends a query's few rows, creating the table if need be. */
  public void append(Session session, Sql query) {
    append(write -> new ParquetWriter(session, write.shape()).rows(query, Field.names(fields)));
  }

  /** Has the session's engine write them. */
  public void append(Session session, Rows rows) {
    Map<String, Sql> columns =
        Field.names(fields).stream().collect(toMap(column -> column, Sql::identifier));
    append(write -> new TableWriter(session, write.shape()).rows(rows, columns));
  }

  private void append(Function<Write, List<NewFile>> files) {
    for (int tries = 1; ; tries++) {
      Write write = begin(catalog.load(name).orElse(null));
      try {
        write.commit(Edit.adding(files.apply(write)), null);
        return;
      } catch (CommitConflict e) {
        if (tries == TRIES) {
          throw e;
        }
      }
    }
  }

  /** Removes the rows of attempts that can no longer win. */
  public void removeAttempts(Session session, Collection<Attempt> attempts) {
    replace(session, ofAttempts(attempts), null);
  }

  static Sql ofAttempts(Collection<Attempt> attempts) {
    return Sql.of("attempt IN (%s)", Sql.list(attempts, attempt -> literal(attempt.id())));
  }

  /**
   * Removes the rows that meet a condition and adds a query's, in one commit. Returns how many
   * went.
   */
  @CanIgnoreReturnValue
  public long replace(Session session, Sql condition, @Nullable Sql query) {
    Table table = catalog.load(name).orElse(null);
    if (table == null) {
      return 0;
    }
    List<DataFile> files = table.files();
    Sql dead =
        session.keep(
            "lost",
            Sql.of(
                "SELECT file_no, pos FROM %s WHERE %s",
                scan(fields, table.fields(), files), condition));
    long count = session.count(dead);
    if (count > 0) {
      Write write = begin(table);
      ParquetWriter writer = new ParquetWriter(session, write.shape());
      write.commit(
          writer.edit(
              query == null ? List.of() : writer.rows(query, Field.names(fields)), files, dead),
          null);
    }
    return count;
  }

  private Write begin(@Nullable Table base) {
    return catalog.begin(
        name, base, new Layout(fields, List.of(), List.of("table_name"), Map.of()));
  }

  private static Relation scan(List<Field> fields, List<StoredField> stored, List<DataFile> files) {
    Scan scan = new Scan(stored, files);
    fields.forEach(field -> scan.column(identifier(field.name()), field));
    return scan.relation();
  }
}

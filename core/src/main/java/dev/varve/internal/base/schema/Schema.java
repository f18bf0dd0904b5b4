package dev.varve.internal.base.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Every column that a source table has ever had. */
public record Schema(
    @JsonProperty("columns") List<Column> columns, @JsonProperty("renames") Renames renames)
    implements Serializable {
  /** The most columns that a table may have. */
  public static final int MAX_COLUMNS = 2000;

  public static final Schema EMPTY = new Schema(List.of(), Renames.NONE);

  public Schema {
    columns = List.copyOf(columns);
  }

  /** The position of a column by any name that it has had, or -1. */
  public int indexOf(String name) {
    return Names.indexOf(columns.stream().map(Column::name).toList(), renames.column(name));
  }

  public Optional<Column> column(String name) {
    int index = indexOf(name);
    return index < 0 ? Optional.empty() : Optional.of(columns.get(index));
  }

  /** The position of a column that a setting names. */
  public int require(String name, String setting) {
    int index = indexOf(name);
    if (index < 0) {
      throw VarveException.failed(
          "'%s' names the column '%s', which the table does not have.%s",
          setting, name, Names.suggestion(name, Field.names(fields())));
    }
    return index;
  }

  public List<Field> fields() {
    return columns.stream().map(Column::field).toList();
  }

  public List<Field> slots() {
    return columns.stream().flatMap(column -> column.slots().stream()).toList();
  }

  public Conversion conversion() {
    return new Conversion(renames);
  }

  /** What SQL calls the column at a position. Users' names appear only where files are written. */
  public static Sql alias(int index) {
    return Sql.of("c%s", Sql.number(index));
  }

  public List<Sql> aliases() {
    return IntStream.range(0, columns.size()).mapToObj(Schema::alias).toList();
  }

  /**
   * SQL for a hash of those of some columns that are flat. Where two rows' hashes differ, so do the
   * rows; equal ones prove nothing.
   *
   * @param prefix put before each alias
   */
  public Sql hash(List<Sql> aliases, Sql prefix) {
    Set<Sql> wanted = Set.copyOf(aliases);
    List<Sql> values =
        IntStream.range(0, columns.size())
            .filter(i -> wanted.contains(alias(i)) && !columns.get(i).type().isNested())
            .mapToObj(i -> Sql.of(", %s%s", prefix, alias(i)))
            .toList();
    return Sql.of("hash(0%s)", Sql.join("", values));
  }

  /** A select list of all the aliases, in which only some have their values. */
  public SelectList nullsBut(List<Sql> kept) {
    SelectList all = SelectList.of();
    for (int i = 0; i < columns.size(); i++) {
      all.with(
          alias(i), kept.contains(alias(i)) ? alias(i) : Conversion.nullOf(columns.get(i).type()));
    }
    return all;
  }
}

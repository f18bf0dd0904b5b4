package dev.varve.internal.state.changelog;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Sql;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The key's columns, as SQL aliases. Keys compare part by part, and NULL equals NULL. */
public record Key(List<Sql> aliases, List<Column> columns) implements KeyColumns, Serializable {
  public static Key of(Schema schema, List<String> names) {
    List<Integer> positions =
        new ArrayList<>(names.stream().map(name -> schema.require(name, "key")).toList());
    // Where a key's values are split by kind, its siblings keep the number 1 apart from the text 1.
    List<String> all = Field.names(schema.fields());
    IntStream.range(0, all.size())
        .filter(
            i ->
                !positions.contains(i)
                    && names.stream()
                        .anyMatch(
                            name -> Siblings.isFamily(schema.renames().column(name), all.get(i))))
        .forEach(positions::add);
    return new Key(
        positions.stream().map(Schema::alias).toList(),
        positions.stream().map(schema.columns()::get).toList());
  }

  /** SQL for the parts that a before-image names. One that it leaves empty has not changed. */
  public List<Sql> before(Sql image) {
    return IntStream.range(0, aliases.size())
        .mapToObj(
            i ->
                Sql.of(
                    "coalesce(%s, %s)",
                    Conversion.fromText(
                        Changelog.entry(image, columns.get(i)), columns.get(i).type()),
                    aliases.get(i)))
        .toList();
  }

  /** The condition that a before-image names another key than its row's. */
  public Sql differsFrom(Sql image) {
    List<Sql> before = before(image);
    return Sql.of(
        "(%s IS NOT NULL AND %s)",
        image,
        Sql.any(
            aliases,
            part -> Sql.of("%s IS DISTINCT FROM %s", before.get(aliases.indexOf(part)), part)));
  }

  /** SQL that spells a row's key for a message. */
  public Sql describe() {
    return Sql.join(
        " || ' ' || ",
        IntStream.range(0, aliases.size())
            .mapToObj(
                i ->
                    Sql.of(
                        "%s || coalesce(%s, 'NULL')",
                        literal(columns.get(i).name() + "="),
                        Conversion.toText(aliases.get(i), columns.get(i).type())))
            .toList());
  }
}

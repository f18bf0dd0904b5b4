package dev.varve.internal.state.erasures;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * SQL that finds what a table's rows and rejects have of its erased keys and values, and takes it
 * out.
 *
 * <p>A row to scrub has the schema's aliases, {@code op}, {@code old}, {@code unavailable} and
 * {@code as_written}.
 */
public record ErasedRows(
    Hashes hashes,
    List<Recipe> recipes,
    Schema schema,
    TableSettings settings,
    List<String> shards) {
  private static final Sql OLD = Sql.of("old");
  private static final Sql AS_WRITTEN = Sql.of("as_written");

  /** One that travels to tasks. */
  public interface InTasks extends Serializable {
    ErasedRows in(Session task);
  }

  public InTasks forTasks() {
    return forTasks(Rows.in(hashes.rows()), hashes.key(), recipes, schema, settings, shards);
  }

  private static InTasks forTasks(
      Rows rows,
      @Nullable KeyedHash key,
      List<Recipe> recipes,
      Schema schema,
      TableSettings settings,
      List<String> shards) {
    return task -> {
      if (key != null) {
        key.register(task);
      }
      return new ErasedRows(
          new Hashes(rows.relation(task), key), recipes, schema, settings, shards);
    };
  }

  /** The same for rows of other columns. */
  public ErasedRows with(Schema other) {
    return new ErasedRows(hashes, recipes, other, settings, shards);
  }

  /** False if the table's source has none of the columns by which something was erased. */
  public boolean reachesColumns() {
    return !keys().recipes().isEmpty() || values().anyMatch(this::mayBeInSource);
  }

  /** Whether an erased row leaves a bare delete, since its key may have been someone else's. */
  public boolean leavesDeletes() {
    return besideKey().anyMatch(this::mayBeInSource);
  }

  /** Whether a row that has the schema's aliases is erased. */
  public Sql inRow() {
    return Sql.of("(%s OR %s)", keys().inRow(schema), any(values(), ErasedValues::inRow));
  }

  /** Whether a row to scrub names an erased key as its old one. */
  public Sql inOldKey() {
    return Sql.of(
        "(%s OR %s)",
        keys().inOldKey(schema, OLD),
        any(values().filter(values -> values.field().isInKey()), values -> values.inMap(OLD)));
  }

  /** Whether a row to scrub has anything that is erased. */
  public Sql touches() {
    return Sql.of(
        "(%s OR %s OR %s)", keys().inRow(schema), keys().inOldKey(schema, OLD), hasValue());
  }

  /** Whether a row to scrub has an erased value, and not just an erased key. */
  public Sql hasValue() {
    return any(values(), values -> Sql.of("%s OR %s", owns(values), values.inMap(OLD)));
  }

  /** Whether a row that has the schema's aliases is to become a bare delete. */
  public Sql leavesDelete() {
    return any(besideKey(), ErasedValues::inRow);
  }

  /** Whether such a row has an erased value, and is to go without one. */
  public Sql leavesNothing() {
    return any(withinKey(), ErasedValues::inRow);
  }

  /** The fields by which values were erased. */
  public List<String> fields() {
    return values().map(values -> values.field().name()).distinct().toList();
  }

  /**
   * As {@link #leavesDelete()}, for a retracted row whose values a replay has kept as text in a
   * map.
   */
  public Sql leavesDelete(Sql asWritten) {
    return any(besideKey(), values -> values.inMap(asWritten));
  }

  /** Whether such a row does not say whose it is, by some column that erases rows. */
  public Sql lacksOwner() {
    List<NamedField> stored =
        besideKey().map(ErasedValues::field).filter(NamedField::exists).toList();
    return stored.isEmpty() ? Sql.TRUE : Sql.of("(%s)", Sql.any(stored, NamedField::isUnstated));
  }

  /**
   * Whether a changelog's delete has more than a bare one would, and does not say whose that is.
   */
  public Sql isUnownedDelete() {
    List<String> kept = keptWhenBare();
    Sql before = AddedColumn.BEFORE.alias();
    List<Sql> details =
        new ArrayList<>(
            List.of(
                Sql.of(
                    "cardinality(%s) > coalesce(cardinality(%s), 0)",
                    before,
                    only(
                        before,
                        Stream.concat(kept.stream().map(Sql::literal), Stream.of(ErasedKeys.LINKED))
                            .toList()))));
    IntStream.range(0, schema.columns().size())
        .filter(i -> !Names.contains(kept, schema.columns().get(i).name()))
        .forEach(i -> details.add(Sql.of("%s IS NOT NULL", Schema.alias(i))));
    return Sql.of(
        "(NOT %s AND (%s) AND %s)",
        BareDeletes.isMarkedIn(before), Sql.any(details, detail -> detail), lacksOwner());
  }

  public Sql inReject() {
    return Sql.of(
        "(%s OR %s)",
        keys().inReject(schema, settings, shards), any(values(), ErasedValues::inReject));
  }

  /** Whether a reject does not tell if it is erased. */
  public Sql isUnreadReject() {
    return Sql.of(
        "(%s OR %s)",
        keys().recipes().isEmpty() ? Sql.FALSE : Sql.of("key IS NULL"),
        any(
            values().filter(values -> values.field().exists()),
            values ->
                Sql.of(
                    "coalesce(len(list_filter(%s, lambda stated: stated NOT IN ('', %s))), 0) = 0",
                    RejectValues.of(values.field()),
                    Sql.literal(settings.capture().unavailable()))));
  }

  /** A list of the hashes of all that a row to scrub has in the erased keys' and values' places. */
  public Sql hashesOfRow() {
    List<Sql> lists = new ArrayList<>(keys().hashesOfRow(schema, OLD));
    values().forEach(values -> lists.add(values.hashesOfRow(List.of(OLD, AS_WRITTEN))));
    return NamedField.concat(lists);
  }

  public Sql hashesOfReject() {
    List<Sql> lists = new ArrayList<>(keys().hashesOfReject(schema, settings, shards));
    values().forEach(values -> lists.add(values.hashesOfReject()));
    return NamedField.concat(lists);
  }

  /**
   * The rows with nothing erased left in them.
   *
   * @param alsoBare the condition that a row is to become a bare delete in any case
   * @param alsoGone the condition that it is to go as one of an erased key does
   * @param alsoNamed the condition that its before-image is to keep only the key
   */
  public Relation scrub(Relation rows, Sql alsoBare, Sql alsoGone, Sql alsoNamed) {
    rows.require(
        SelectList.ofAliases(schema.aliases())
            .and("op", "old", "unavailable", "as_written")
            .names());
    Relation bared =
        besideKey().findAny().isEmpty() ? rows : withBareDeletes(rows, alsoBare, alsoNamed);
    List<ErasedValues> inKey = withinKey().toList();
    if (keys().recipes().isEmpty() && inKey.isEmpty()) {
      return bared;
    }
    Sql gone =
        Sql.of("(%s OR %s OR %s)", alsoGone, keys().inRow(schema), any(inKey.stream(), this::owns));
    return settings.key().isEmpty()
        ? bared
            .where(Sql.of("NOT %s", gone))
            .replacing(
                "old",
                Sql.of(
                    "CASE WHEN NOT (%s OR %s) THEN old END",
                    alsoNamed, any(inKey.stream(), values -> values.inMap(OLD))))
        : withoutKeys(bared, gone);
  }

  /**
   * A row with an erased value keeps only its key, the key that it left, and its place in the
   * order. A before-image with one keeps only the key. A replay turns a load's deletes into rows
   * again, so those that are marked are made bare once more.
   */
  private Relation withBareDeletes(Relation rows, Sql alsoErased, Sql alsoNamed) {
    List<String> kept = keptWhenBare();
    List<Sql> columns = new ArrayList<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      if (!Names.contains(kept, schema.columns().get(i).name())) {
        columns.add(Sql.of("CASE WHEN NOT bare THEN %1$s END AS %1$s, ", Schema.alias(i)));
      }
    }
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT * EXCLUDE (bare, named) REPLACE (
                  ${columns}
                  CASE WHEN bare THEN 'delete' ELSE op END AS op,
                  CASE WHEN ${marked} THEN old
                       WHEN bare AND op = 'delete' THEN MAP {${mark}: op}
                       WHEN bare THEN map_concat(coalesce(${oldKey}, MAP {}), MAP {${mark}: ''})
                       WHEN named THEN ${oldKey}
                       ELSE old END AS old,
                  CASE WHEN NOT bare THEN unavailable END AS unavailable,
                  CASE WHEN bare THEN ${written} ELSE as_written END AS as_written)
                FROM (SELECT *, ${marked} OR ${alsoErased} OR ${owned} AS bare, ${named} AS named FROM ${rows})\
                """)
            .with("columns", Sql.join("", columns))
            .with("marked", BareDeletes.isMarkedIn(OLD))
            .with("mark", BareDeletes.MARK)
            .with("written", only(AS_WRITTEN, kept.stream().map(Sql::literal).toList()))
            .with("alsoErased", alsoErased)
            .with("owned", any(besideKey(), this::owns))
            .with(
                "named",
                Sql.of("%s OR %s", alsoNamed, any(besideKey(), values -> values.inMap(OLD))))
            .with(
                "oldKey",
                only(
                    OLD,
                    Stream.concat(
                            keyNames().stream().map(Sql::literal), Stream.of(ErasedKeys.LINKED))
                        .toList()))
            .with("rows", rows),
        rows.columns());
  }

  /** The names of the columns that hold the key and the order. */
  private List<String> keptWhenBare() {
    List<String> kept = new ArrayList<>(keyNames());
    Stream.concat(
            Stream.ofNullable(settings.capture().time()), settings.capture().sequence().stream())
        .flatMap(name -> new NamedField(name, schema, settings).names().stream())
        .filter(name -> values().noneMatch(values -> values.field().names().contains(name)))
        .forEach(kept::add);
    return kept;
  }

  private List<String> keyNames() {
    return Key.of(schema, settings.key()).columns().stream()
        .flatMap(part -> part.allNames().stream())
        .toList();
  }

  /**
   * A row that names an erased key as its old one loses that name. One that gave such a key to
   * another row becomes a delete of the old key. Both are still marked as key changes, or the other
   * rows of a swap would be lost.
   */
  private Relation withoutKeys(Relation rows, Sql gone) {
    List<Sql> values = new ArrayList<>();
    for (Column column : schema.columns()) {
      Sql alias = Schema.alias(values.size());
      boolean isKey =
          settings.key().stream().anyMatch(part -> Recipe.family(schema, part).contains(column));
      Sql former =
          isKey
              ? Sql.of(
                  "coalesce(%s, %s)",
                  Conversion.fromText(Changelog.entry(OLD, column), column.type()), alias)
              : Sql.NULL;
      values.add(Sql.of("CASE WHEN gone THEN %1$s ELSE %2$s END AS %2$s", former, alias));
    }
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT * EXCLUDE (gone, was) REPLACE (
                  ${values},
                  CASE WHEN gone THEN 'delete' ELSE op END AS op,
                  CASE WHEN NOT (gone OR was) THEN old
                       WHEN ${marked} THEN MAP {${linked}: '', ${mark}: CASE WHEN gone THEN 'delete' ELSE old[${mark}] END}
                       ELSE MAP {${linked}: ''} END AS old,
                  CASE WHEN NOT gone THEN unavailable END AS unavailable,
                  CASE WHEN NOT gone THEN as_written END AS as_written)
                FROM (SELECT *, ${gone} AS gone, ${was} AS was FROM ${rows})
                WHERE NOT gone OR (${moved} AND NOT was AND (op <> 'delete' OR ${marked}))\
                """)
            .with("values", Sql.list(values))
            .with("linked", ErasedKeys.LINKED)
            .with("mark", BareDeletes.MARK)
            .with("marked", BareDeletes.isMarkedIn(OLD))
            .with("gone", gone)
            .with("was", inOldKey())
            .with("moved", hasOtherOldKey())
            .with("rows", rows),
        rows.columns());
  }

  /** A before-image that leaves an erased part of the key empty has that value too. */
  private Sql hasOtherOldKey() {
    return Sql.of(
        "(old IS NOT NULL AND NOT %s)",
        any(
            values().filter(values -> values.field().isInKey()),
            values ->
                Sql.of(
                    "(%s AND len(%s) = 0)",
                    values.inRow(), NamedField.entries(OLD, values.field().names()))));
  }

  /** A replay keeps a retracted row's values only as text. */
  private Sql owns(ErasedValues values) {
    return Sql.of("(%s OR %s)", values.inRow(), values.inMap(AS_WRITTEN));
  }

  /** SQL for those of a map's entries that have some names; NULL if there are none. */
  private static Sql only(Sql map, List<Sql> names) {
    return Sql.of(
        "nullif(map_from_entries(list_filter(map_entries(%s), lambda e: lower(e.key) IN (%s))), MAP"
            + " {})",
        map, Sql.list(names, name -> Sql.of("lower(%s)", name)));
  }

  private ErasedKeys keys() {
    return new ErasedKeys(
        hashes,
        recipes.stream()
            .filter(
                recipe ->
                    !recipe.isOfValues() && !recipe.predatesComputeIn(settings, schema.renames()))
            .toList());
  }

  private Stream<ErasedValues> values() {
    return recipes.stream()
        .filter(Recipe::isOfValues)
        .map(
            recipe ->
                new ErasedValues(
                    hashes, recipe, new NamedField(recipe.columns().get(0), schema, settings)));
  }

  /** In a table without a key, all the columns are what a row is known by. */
  private Stream<ErasedValues> withinKey() {
    return values().filter(values -> settings.key().isEmpty() || values.field().isInKey());
  }

  /** Privacy settings may have left the column out. */
  private boolean mayBeInSource(ErasedValues values) {
    return values.field().exists() || !settings.privacy().isEmpty();
  }

  private Stream<ErasedValues> besideKey() {
    return values().filter(values -> !settings.key().isEmpty() && !values.field().isInKey());
  }

  private static Sql any(Stream<ErasedValues> all, Function<ErasedValues, Sql> condition) {
    return Sql.of("(%s)", Sql.any(all.toList(), condition));
  }
}

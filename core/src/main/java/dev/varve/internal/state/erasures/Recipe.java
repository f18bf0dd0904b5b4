package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlPart;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The way in which some erased keys were hashed, so that a row's key can be hashed alike and
 * compared.
 *
 * @param columns those that were the key then. If the table has since become a shard, its name
 *     follows
 * @param kinds for each column, what its type made of two spellings: see {@link #kind}. Release
 *     0.1.0 recorded none; it took every text for a number, and siblings for one column
 */
public record Recipe(List<String> columns, List<String> kinds, String salt)
    implements Serializable {
  private static final String ANY = "any";
  private static final String NUMBER = "number";
  private static final String ONLY_IN = From.SHARD + "=";
  private static final String DATE = "date";
  private static final String EXACT = "exact";

  /** These follow the kind of a part that privacy settings had made. */
  private static final String COMPUTED = " computed";

  private static final String HASHED = " hashed";

  /** Gives SQL for the text that one of a key's columns has. */
  public interface Texts {
    /** The family is the columns of this part of the key: its own, and any siblings. */
    Sql of(Column column, List<Column> family);
  }

  public static Recipe of(Schema schema, TableSettings settings, String salt) {
    List<String> key = settings.key();
    return new Recipe(
            key,
            key.stream().map(name -> kind(schema.column(name).orElseThrow().type())).toList(),
            salt)
        .under(settings, schema.renames());
  }

  /** The same, for keys that are stored as some privacy settings have them. */
  public Recipe under(TableSettings settings, Renames applied) {
    Renames renames = applied.plus(settings.columns().renames());
    FieldRule row = FieldRule.ofRow(settings.privacy(), renames);
    List<String> all = new ArrayList<>();
    for (int i = 0; i < columns.size() && !columns.get(i).startsWith(ONLY_IN); i++) {
      String column = renames.column(columns.get(i));
      boolean computed =
          settings.privacy().compute().keySet().stream()
              .anyMatch(own -> Names.same(renames.column(own), column));
      all.add(
          kindOf(i)
              + (computed || wasComputed(i) ? COMPUTED : "")
              + (row.member(column).action() == FieldRule.Action.HASH || wasHashed(i)
                  ? HASHED
                  : ""));
    }
    return isOfValues() || all.stream().noneMatch(kind -> kind.contains(" "))
        ? this
        : new Recipe(columns, all, salt);
  }

  /** Whether a part of the keys was a computed value when they were recorded. */
  public boolean wasComputed(int part) {
    return part < kinds.size() && kinds.get(part).contains(COMPUTED);
  }

  public boolean wasHashed(int part) {
    return part < kinds.size() && kinds.get(part).contains(HASHED);
  }

  /**
   * Whether it is of the source's values for a key that is now computed, so that a stored key could
   * match by chance.
   */
  boolean predatesComputeIn(TableSettings settings, Renames renames) {
    Recipe now = under(settings, renames);
    return IntStream.range(0, columns.size()).anyMatch(i -> now.wasComputed(i) && !wasComputed(i));
  }

  private String kindOf(int part) {
    return kinds.isEmpty() ? NUMBER : kinds.get(part).replaceFirst(" .*", "");
  }

  /** Those that some rows have {@linkplain #stored stored}. */
  public static List<Recipe> allIn(Session session, SqlPart rows) {
    return session.list(
        Sql.of("SELECT DISTINCT key_columns, key_kinds, salt FROM %s", rows),
        row ->
            new Recipe(
                List.of(Json.read(row.getString(1), String[].class)),
                List.of(Json.read(row.getString(2), String[].class)),
                row.getString(3)));
  }

  /** The columns in which one part of a key can lie. */
  static List<Column> family(Schema schema, String name) {
    return schema.columns().stream()
        .filter(column -> Siblings.isFamily(schema.renames().column(name), column.name()))
        .toList();
  }

  /** The entry of {@code columns} which says that the keys were erased in only one shard. */
  static String onlyIn(String shard) {
    return ONLY_IN + shard;
  }

  /** SQL for a stored recipe's {@code key_columns}, once its table has become a shard. */
  public static Sql columnsInShard(String shard) {
    return shard.isEmpty()
        ? Sql.of("key_columns")
        : Sql.of(
            """
            CASE WHEN contains(key_columns, %s) THEN key_columns
                 ELSE to_json(list_append(key_columns::JSON::VARCHAR[], %s))::VARCHAR END\
            """,
            literal('"' + From.SHARD), literal(onlyIn(shard)));
  }

  /** The condition that a row is of the shard in which the keys were erased, or may be. */
  public Sql reaches(Schema schema, Texts texts) {
    Optional<Column> shard = schema.column(From.SHARD);
    return columns.stream()
        .filter(name -> name.startsWith(ONLY_IN) && shard.isPresent())
        .findFirst()
        .map(
            name ->
                Sql.of(
                    "coalesce(%s = %s, true)",
                    texts.of(shard.orElseThrow(), List.of(shard.orElseThrow())),
                    literal(name.substring(ONLY_IN.length()))))
        .orElse(Sql.TRUE);
  }

  /** SQL for a key's hash. A sibling's value is hashed with its name: the number 1 is not "1". */
  public Sql hash(Schema schema, Texts texts) {
    List<Sql> parts = new ArrayList<>();
    List<Sql> siblings = new ArrayList<>();
    for (int i = 0; i < columns.size() && !columns.get(i).startsWith(ONLY_IN); i++) {
      String stem = schema.renames().column(columns.get(i));
      List<Column> family = family(schema, stem);
      List<Sql> own = new ArrayList<>(List.of(Sql.of("NULL::VARCHAR")));
      for (Column column : family) {
        Sql text = texts.of(column, family);
        if (kinds.isEmpty() || Names.same(stem, column.name())) {
          own.add(text);
        } else {
          String label = i + Names.fold(column.name().substring(stem.length()));
          siblings.add(
              Sql.of(", %s || to_json(%s)", literal(label), plain(text, kind(column.type()))));
        }
      }
      parts.add(plain(Sql.of("coalesce(%s)", Sql.list(own)), kindOf(i)));
    }
    return Sql.of(
        "sha256(concat(%s, to_json([%s])%s))",
        literal(salt), Sql.list(parts), Sql.join("", siblings));
  }

  /** SQL for this recipe's values in the table of erasures, under their names. */
  public Sql stored() {
    return Sql.of(
        "%s AS key_columns, %s AS key_kinds, %s AS salt",
        literal(Json.write(columns)), literal(Json.write(kinds)), literal(salt));
  }

  /** That of the values of one column, which are hashed in their {@link ValueForms}. */
  static Recipe ofValues(String column, String salt) {
    return new Recipe(List.of(column), List.of(ANY), salt);
  }

  boolean isOfValues() {
    return kinds.equals(List.of(ANY));
  }

  /** SQL for the hash of one of a value's forms. */
  Sql salted(Sql form) {
    return Sql.of("sha256(%s || %s)", literal(salt), form);
  }

  Sql saltedEach(Sql forms) {
    return Sql.of("list_transform(%s, lambda form: %s)", forms, salted(Sql.of("form")));
  }

  /** The condition that a row of the table of erasures was hashed in this way. */
  public Sql made() {
    return Sql.of(
        "key_columns = %s AND key_kinds = %s AND salt = %s",
        literal(Json.write(columns)), literal(Json.write(kinds)), literal(salt));
  }

  /** A number or a date is the same in a wider type. Any other value has just one spelling. */
  private static String kind(Type type) {
    return switch (type.kind()) {
      case "int", "long", "float", "double", "decimal" -> NUMBER;
      case "date" -> DATE;
      default -> EXACT;
    };
  }

  /** Takes off what a wider type adds: the zeros of 7.00, and a date's midnight. */
  private static Sql plain(Sql text, String kind) {
    return switch (kind) {
      case NUMBER ->
          Sql.of("regexp_replace(%s, '^(-?\\d+)(\\.0+|(\\.\\d*[1-9])0+)$', '\\1\\3')", text);
      case DATE -> Sql.of("regexp_replace(%s, ' 00:00:00$', '')", text);
      default -> text;
    };
  }
}

package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.HashedText;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.Changelog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The places in a table's rows that one name means: a column with its siblings, or a nested field.
 * Its methods give SQL for lists of the {@link ValueForms} that are found there.
 *
 * @param name as an erasure gave it, with dots before members
 */
public record NamedField(String name, Schema schema, TableSettings settings) {
  /** A column, and the members within it that lead to the field. */
  private record Place(Column column, Sql alias, List<String> members) {
    boolean isFlat() {
      return members.isEmpty() && !column.type().isNested();
    }
  }

  /** Whether the table has the field. JSON text may have any member. */
  public boolean exists() {
    return !places().isEmpty();
  }

  public boolean isInKey() {
    return places().stream().anyMatch(place -> settings.isKey(place.column().name()));
  }

  /** The form in each flat column of a row that has the schema's aliases. These are no lists. */
  List<Sql> flatInRow() {
    return places().stream()
        .filter(Place::isFlat)
        .map(place -> ValueForms.of(place.alias(), place.column().type()))
        .toList();
  }

  /** The aliases of the flat columns that are text. */
  public List<Sql> textsInRow() {
    return places().stream()
        .filter(place -> place.isFlat() && place.column().type() == Scalar.STRING)
        .map(Place::alias)
        .toList();
  }

  /** What such a row has in the other places, and in the lists that flat text spells. */
  List<Sql> nestedInRow() {
    return places().stream().flatMap(place -> nestedIn(place).stream()).toList();
  }

  private Optional<Sql> nestedIn(Place place) {
    Optional<Sql> forms = within(place, place.alias());
    return place.isFlat()
        ? forms
            .filter(any -> place.column().type() == Scalar.STRING)
            .map(all -> Sql.of("CASE WHEN starts_with(%s, '[') THEN %s END", place.alias(), all))
        : forms;
  }

  /** The condition that such a row has no value for the field. */
  Sql isUnstated() {
    List<Sql> lists = new ArrayList<>(nestedInRow());
    lists.add(Sql.of("[%s]", Sql.list(flatInRow())));
    return Sql.of(
        "(len(list_filter(%s, lambda form: form <> %s)) = 0)",
        concat(lists), ValueForms.ofText(literal("")));
  }

  /** What a map of texts by column has, such as a before-image. The table may lack the column. */
  Sql inMap(Sql map) {
    List<Sql> lists = new ArrayList<>();
    for (Place place : places()) {
      Type type = place.column().type();
      if (type.isNested()) {
        lists.addAll(
            within(place, Conversion.fromWrittenText(Changelog.entry(map, place.column()), type))
                .stream()
                .toList());
      }
    }
    lists.add(ofTexts(entries(map, names())));
    List<String> segments = segments();
    if (segments.size() > 1) {
      lists.add(inJson(entries(map, names(segments.get(0))), segments.subList(1, segments.size())));
    }
    return concat(lists);
  }

  /**
   * Takes a list of texts, each of which counts as itself and as what the field's type makes of it.
   */
  Sql ofTexts(Sql texts) {
    Sql text = Sql.of("written");
    List<Sql> forms = new ArrayList<>(List.of(ValueForms.ofText(text)));
    typesBesidesText().forEach(type -> forms.add(ValueForms.of(parsed(text, type), type)));
    return Sql.of(
        "flatten(list_transform(%s, lambda written: [%s]))", withElements(texts), Sql.list(forms));
  }

  /** The forms that a user's text has by this table's settings, also if its column becomes text. */
  public Sql spellings(Sql text) {
    List<Sql> forms = new ArrayList<>();
    for (Type type : typesBesidesText()) {
      forms.add(ValueForms.of(parsed(text, type), type));
      forms.add(ValueForms.ofText(Conversion.toText(parsed(text, type), type)));
    }
    return Sql.of("[%s]::VARCHAR[]", Sql.list(forms));
  }

  /** Whether the table stores the field's hash in place of its value. */
  public boolean isHashed() {
    FieldRule rule = FieldRule.ofRow(settings.privacy(), schema.renames());
    for (String segment : segments()) {
      rule = rule.member(segment);
    }
    return rule.action() == FieldRule.Action.HASH;
  }

  /** SQL for the text of which a hashed key has the hash, given what a user wrote. */
  public Sql textToHash(Sql text) {
    return settings
        .columns()
        .typeOf(name)
        .map(
            type ->
                Sql.of(
                    "coalesce(%s, %s)",
                    HashedText.of(
                        TextValues.parseDeclared(text, type, settings.capture().times()), type),
                    text))
        .orElse(text);
  }

  /**
   * The forms that a hashed field may have for a user's text. Outside a key, the source may have
   * had it as the number or time that it looks like.
   */
  Sql hashedForms(Sql text, KeyedHash key) {
    List<Sql> texts = new ArrayList<>(List.of(textToHash(text)));
    if (!isInKey()) {
      texts.add(
          Sql.of(
              "CASE WHEN regexp_full_match(%s, '-?(0|[1-9]\\d*)\\.\\d+') THEN %s END",
              text, HashedText.ofNumber(text)));
      Stream.of(Scalar.TIMESTAMP, Scalar.TIMESTAMPTZ)
          .forEach(type -> texts.add(HashedText.of(parsed(text, type), type)));
    }
    return Sql.of("[%s]", Sql.list(texts, own -> ValueForms.ofText(key.of(own))));
  }

  /** All the names that the field has had, in lower case. */
  List<String> names() {
    return names(name);
  }

  private List<String> names(String path) {
    Renames renames = schema.renames();
    String current = renames.column(path);
    return Stream.concat(
            Stream.of(path, current),
            renames.names().keySet().stream()
                .filter(old -> Names.same(renames.column(old), current)))
        .map(Names::fold)
        .distinct()
        .toList();
  }

  static Sql entries(Sql map, List<String> names) {
    return Sql.of(
        "list_transform(list_filter(map_entries(%s), lambda e: lower(e.key) IN (%s)), lambda e:"
            + " e.value)",
        map, Sql.list(names, Sql::literal));
  }

  /** SQL for lists of texts end to end. It is never NULL. */
  static Sql concat(List<Sql> lists) {
    return Sql.of("flatten([%s]::VARCHAR[][])", Sql.list(lists));
  }

  private Sql parsed(Sql text, Type type) {
    return TextValues.parse(text, type, settings.capture().times());
  }

  private List<Type> typesBesidesText() {
    return places().stream()
        .filter(Place::isFlat)
        .map(place -> place.column().type())
        .filter(type -> type.stored() != Scalar.STRING)
        .distinct()
        .toList();
  }

  private List<String> segments() {
    return List.of(name.split("\\.", -1));
  }

  /** A column's own name may have dots too. */
  private List<Place> places() {
    List<Place> places = new ArrayList<>();
    List<String> segments = segments();
    for (int taken = 1; taken <= segments.size(); taken++) {
      for (Column column : Recipe.family(schema, String.join(".", segments.subList(0, taken)))) {
        Sql alias = Schema.alias(schema.columns().indexOf(column));
        Place place = new Place(column, alias, segments.subList(taken, segments.size()));
        if (within(place, alias).isPresent()) {
          places.add(place);
        }
      }
    }
    return places;
  }

  private Optional<Sql> within(Place place, Sql value) {
    return within(
        value, place.column().type(), Siblings.stemOf(place.column().name()), place.members(), 0);
  }

  /** Empty if the type has no such member. Any element of a list counts. */
  private Optional<Sql> within(Sql value, Type type, String path, List<String> members, int depth) {
    if (type instanceof Type.ListOf list) {
      Sql item = Sql.of("element%s", Sql.number(depth));
      return within(item, list.element(), path, members, depth + 1)
          .map(forms -> Sql.of("flatten(list_transform(%s, lambda %s: %s))", value, item, forms));
    }
    if (type == Scalar.STRING) {
      return Optional.of(inJson(Sql.of("[%s]", value), members));
    }
    if (members.isEmpty()) {
      return Optional.of(Sql.of("[%s]", ValueForms.of(value, type)));
    }
    String member = schema.renames().member(path, members.get(0));
    List<String> rest = members.subList(1, members.size());
    if (type instanceof Type.Struct struct) {
      List<Sql> lists =
          struct.fields().stream()
              .filter(field -> Siblings.isFamily(member, field.name()))
              .flatMap(
                  field ->
                      within(
                          Sql.of("struct_extract(%s, %s)", value, literal(field.name())),
                          field.type(),
                          path + "." + member,
                          rest,
                          depth)
                          .stream())
              .toList();
      return lists.isEmpty() ? Optional.empty() : Optional.of(concat(lists));
    }
    if (type instanceof Type.MapOf map && map.key() == Scalar.STRING) {
      return within(
          Sql.of("%s[%s]", value, literal(member)), map.value(), path + "." + member, rest, depth);
    }
    return Optional.empty();
  }

  /** The forms of what some members lead to in a list of texts that may be JSON. */
  private static Sql inJson(Sql texts, List<String> members) {
    Sql found = withElements(texts);
    for (String member : members) {
      found =
          withElements(
              Sql.of(
                  "list_transform(%s, lambda json: json_extract_string(TRY_CAST(json AS JSON),"
                      + " %s))",
                  found, literal("/" + member.replace("~", "~0").replace("/", "~1"))));
    }
    return Sql.of("list_transform(%s, lambda json: %s)", found, ValueForms.ofText(Sql.of("json")));
  }

  /**
   * Adds the elements of those texts that are JSON lists, as a list is after a conflict of types.
   */
  private static Sql withElements(Sql texts) {
    return Sql.of(
        """
        flatten(list_transform(%s, lambda whole: list_append(
          CASE WHEN starts_with(whole, '[') THEN json_extract_string(TRY_CAST(whole AS JSON), '$[*]') END, whole)))\
        """,
        texts);
  }
}

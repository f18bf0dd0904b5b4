package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import java.util.List;
import java.util.stream.Stream;

/**
 * SQL for a list of the texts that a reject may have for a field, as its new or its old value. A
 * reject is broken in some way, so this errs toward finding too much.
 */
final class RejectValues {
  private static final Sql TOKEN = literal("\"(?:[^\"\\\\]|\\\\.)*\"?|[^\\s\",:{}\\[\\]]+");

  private RejectValues() {}

  static Sql of(NamedField field) {
    List<String> names = field.names();
    String prefix = Names.fold(field.settings().capture().beforePrefix());
    List<String> both = names.stream().flatMap(name -> Stream.of(name, prefix + name)).toList();
    List<String> members =
        Stream.concat(
                both.stream(),
                names.stream().map(name -> name.substring(name.lastIndexOf('.') + 1)))
            .distinct()
            .toList();
    return SqlTemplate.of(
            """
            CASE WHEN layout ->> 'form' = 'DELIMITED' THEN ${delimited}
                 WHEN len(${members}) > 0 OR json_valid(raw) OR NOT ${exists} THEN ${members}
                 ELSE ${everything} END\
            """)
        .with(
            "delimited",
            NamedField.concat(
                List.of(
                    fields(both),
                    field.name().contains(".")
                        ? members(Sql.of("replace(raw, '\"\"', '\"')"), members)
                        : Sql.NULL,
                    NamedField.entries(Sql.of("key"), names))))
        .with(
            "members",
            NamedField.concat(
                List.of(
                    members(Sql.of("raw"), members),
                    members(Sql.of("replace(raw, '\\\"', '\"')"), members),
                    NamedField.entries(Sql.of("key"), names))))
        .with("exists", Sql.bool(field.exists()))
        .with("everything", tokens(Sql.of("raw")))
        .sql();
  }

  /** In a row with too many or too few fields, a value can have moved by as many places. */
  private static Sql fields(List<String> names) {
    return SqlTemplate.of(
            """
            list_transform(
              [{'found': ${fields}, 'names': from_json(lower(layout -> 'names'), '["VARCHAR"]')}],
              lambda line: flatten(list_transform(
                list_transform([${names}], lambda name: list_position(line.names, name)),
                lambda place: CASE WHEN place IS NOT NULL THEN
                  line.found[greatest(1, place + least(0, len(line.found) - len(line.names)))
                             : place + greatest(0, len(line.found) - len(line.names))] END)))[1]\
            """)
        .with("fields", RejectKeys.fields())
        .with("names", Sql.list(names, Sql::literal))
        .sql();
  }

  /**
   * The values of JSON's members of some names, at any depth. Avro's wrappers and lists are opened.
   */
  private static Sql members(Sql text, List<String> names) {
    Sql pattern =
        Sql.of(
            "'(?i)\"(?:' || %s || ')\"\\s*:\\s*(\\[[^\\]]*|\\{[^}]*|' || %s || ')'",
            Sql.join(
                " || '|' || ",
                names.stream().map(name -> Sql.of("regexp_escape(%s)", literal(name))).toList()),
            TOKEN);
    return Sql.of(
        "flatten(list_transform(regexp_extract_all(%s, %s, 1), lambda member: %s))",
        text, pattern, tokens(Sql.of("member")));
  }

  private static Sql tokens(Sql json) {
    return Sql.of(
        """
        list_transform(regexp_extract_all(%s, %s), lambda token:
          CASE WHEN NOT starts_with(token, '"') THEN nullif(token, 'null')
               ELSE coalesce(TRY_CAST(token AS JSON) ->> '$', trim(token, '"')) END)\
        """,
        json, TOKEN);
  }
}

package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.TableSettings;
import java.util.List;

/** SQL for the key of a row of the rejects. Where it was unreadable, the raw text is tried. */
public record RejectKeys(TableSettings settings) implements Recipe.Texts {
  /** Where the kinds of event have their row. */
  private static final List<String> ROWS =
      List.of("/payload/after", "/payload/before", "/after", "/before", "/data", "/payload", "");

  @Override
  public Sql of(Column column, List<Column> family) {
    Column stem = family.get(0);
    Sql written = typed(written(stem), stem);
    Sql text = Sql.of("CASE WHEN key IS NOT NULL THEN %s ELSE %s END", recorded(stem), written);
    if (family.size() == 1) {
      return text;
    }
    // A reject's key is not yet split by kind, so its JSON says which sibling it would go to.
    boolean isText = column.type() == Type.Scalar.STRING;
    Sql own =
        Sql.of(
            "CASE WHEN coalesce(starts_with(%s, '\"') = %s, true) THEN %s END",
            token(stem),
            Sql.bool(isText),
            isText
                ? text
                : Conversion.toText(Conversion.fromText(text, column.type()), column.type()));
    Sql first =
        Sql.of(
            "CASE WHEN %s IS NULL AND %s THEN NULL ELSE %s END",
            token(stem),
            Sql.any(
                family.subList(0, family.indexOf(column)),
                earlier -> Sql.of("%s IS NOT NULL", Conversion.fromText(text, earlier.type()))),
            own);
    return column.equals(stem) ? first : Sql.of("coalesce(%s, %s)", recorded(column), first);
  }

  /** SQL for the text that a reject's recorded key has in a column. */
  public static Sql recorded(Column column) {
    return Sql.of(
        "list_filter(map_entries(key), lambda part: part.value IS NOT NULL AND lower(part.key) IN"
            + " (%s))[1].value",
        Sql.list(column.allNames(), name -> Sql.of("lower(%s)", literal(name))));
  }

  /** Only a declared type makes 007 the number 7. An inferred one would give way to text. */
  private Sql typed(Sql text, Column column) {
    return settings
        .columns()
        .typeOf(column.name())
        .map(
            type ->
                Sql.of(
                    "coalesce(%s, %s)",
                    Conversion.toText(
                        TextValues.parse(text, type, settings.capture().times()), type),
                    text))
        .orElse(text);
  }

  /** SQL for a field of a reject's raw text. */
  public static Sql written(Column column) {
    return SqlTemplate.of(
            """
            CASE WHEN layout ->> 'form' = 'DELIMITED' THEN coalesce(${fields})
                 ELSE list_transform([${token}], lambda token:
                   CASE WHEN NOT starts_with(token, '"') THEN nullif(token, 'null')
                        ELSE coalesce(TRY_CAST(token AS JSON) ->> '$', trim(token, '"')) END)[1] END\
            """)
        .with("fields", Sql.list(column.allNames(), RejectKeys::field))
        .with("token", token(column))
        .sql();
  }

  private static Sql field(String name) {
    return Sql.of(
        "%s[list_position(from_json(lower(layout -> 'names'), '[\"VARCHAR\"]'), lower(%s))]",
        fields(), literal(name));
  }

  /** The fields of a delimited row. Quotes may hold the delimiter, or never be closed. */
  static Sql fields() {
    return Sql.of(
        """
        list_transform(
          regexp_extract_all(rtrim(raw, chr(10) || chr(13)) || (layout ->> 'delimiter'),
             replace('("(?:[^"]|"")*"|[^D]*)D', 'D', regexp_escape(layout ->> 'delimiter')), 1),
          lambda field:
            CASE WHEN starts_with(field, '"') THEN replace(regexp_replace(field, '^"|"$', '', 'g'), '""', '"')
                 ELSE nullif(field, '') END)\
        """);
  }

  /** A member's value as JSON spells it. Broken JSON, and JSON within a string, are searched. */
  private static Sql token(Column column) {
    return Sql.of("coalesce(%s)", Sql.list(column.allNames(), RejectKeys::token));
  }

  private static Sql token(String name) {
    String pointer = "/" + name.replace("~", "~0").replace("/", "~1");
    Sql members =
        Sql.list(
            ROWS, row -> Sql.of("(TRY_CAST(raw AS JSON) -> %s)::VARCHAR", literal(row + pointer)));
    return SqlTemplate.of(
            """
            coalesce(
              ${members},
              nullif(regexp_extract(raw,
                '"' || regexp_escape(${name}) || '"\\s*:\\s*("(?:[^"\\\\]|\\\\.)*"|[^\\s",{}\\[\\]]+)', 1), ''),
              nullif(regexp_extract(replace(raw, '\\"', '"'),
                '"' || regexp_escape(${name}) || '"\\s*:\\s*("[^"]*"?|[^\\s",{}\\[\\]]+)', 1), ''))\
            """)
        .with("members", members)
        .with("name", literal(name))
        .sql();
  }
}

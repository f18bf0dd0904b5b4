package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.fill;
import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import java.util.List;

/** SQL for the key of a row of the rejects. Where it was unreadable, the raw text is tried. */
record RejectKeys(TableSettings settings) implements Recipe.Texts {
  /** Where the kinds of event have their row. */
  private static final List<String> ROWS =
      List.of("/payload/after", "/payload/before", "/after", "/before", "/data", "/payload", "");

  @Override
  public String of(Column column, List<Column> family) {
    Column stem = family.get(0);
    String written = typed(written(stem), stem);
    String text =
        "CASE WHEN key IS NOT NULL THEN %s ELSE %s END".formatted(recorded(stem), written);
    if (family.size() == 1) {
      return text;
    }
    // A reject's key is not yet split by kind, so its JSON says which sibling it would go to.
    boolean isText = column.type() == Type.Scalar.STRING;
    String own =
        "CASE WHEN coalesce(starts_with(%s, '\"') = %s, true) THEN %s END"
            .formatted(
                token(stem),
                isText,
                isText
                    ? text
                    : Conversion.toText(Conversion.fromText(text, column.type()), column.type()));
    String first =
        "CASE WHEN %s IS NULL AND %s THEN NULL ELSE %s END"
            .formatted(
                token(stem),
                Sql.any(
                    family.subList(0, family.indexOf(column)),
                    earlier -> Conversion.fromText(text, earlier.type()) + " IS NOT NULL"),
                own);
    return column.equals(stem) ? first : "coalesce(%s, %s)".formatted(recorded(column), first);
  }

  private static String recorded(Column column) {
    return "list_filter(map_entries(key), lambda part: part.value IS NOT NULL AND lower(part.key) IN (%s))[1].value"
        .formatted(Sql.list(column.allNames(), name -> "lower(" + literal(name) + ")"));
  }

  /** Only a declared type makes 007 the number 7. An inferred one would give way to text. */
  private String typed(String text, Column column) {
    return settings
        .columns()
        .typeOf(column.name())
        .map(
            type ->
                "coalesce(%s, %s)"
                    .formatted(
                        Conversion.toText(
                            TextValues.parse(text, type, settings.capture().times()), type),
                        text))
        .orElse(text);
  }

  private static String written(Column column) {
    return fill(
        """
        CASE WHEN layout ->> 'form' = 'DELIMITED' THEN ${field}
          ELSE list_transform([${token}], lambda token: CASE WHEN NOT starts_with(token, '"') THEN nullif(token, 'null')
            ELSE coalesce(TRY_CAST(token AS JSON) ->> '$', trim(token, '"')) END)[1] END\
        """,
        "field",
        "coalesce(" + Sql.list(column.allNames(), RejectKeys::field) + ")",
        "token",
        token(column));
  }

  /** A field of a delimited row. Quotes may hold the delimiter, or never be closed. */
  private static String field(String name) {
    return fill(
        """
        list_transform(
          [regexp_extract_all(rtrim(raw, chr(10) || chr(13)) || (layout ->> 'delimiter'),
             replace('("(?:[^"]|"")*"|[^D]*)D', 'D', regexp_escape(layout ->> 'delimiter')), 1)
           [list_position(from_json(lower(layout -> 'names'), '["VARCHAR"]'), lower(${name}))]],
          lambda field: CASE WHEN starts_with(field, '"') THEN replace(regexp_replace(field, '^"|"$', '', 'g'), '""', '"')
            ELSE nullif(field, '') END)[1]\
        """,
        "name",
        literal(name));
  }

  /** A member's value as JSON spells it. Broken JSON, and JSON within a string, are searched. */
  private static String token(Column column) {
    return "coalesce(" + Sql.list(column.allNames(), RejectKeys::token) + ")";
  }

  private static String token(String name) {
    String pointer = "/" + name.replace("~", "~0").replace("/", "~1");
    return fill(
        """
        coalesce(${members},
          nullif(regexp_extract(raw, '"' || regexp_escape(${name}) || '"\\s*:\\s*("(?:[^"\\\\]|\\\\.)*"|[^\\s",{}\\[\\]]+)', 1), ''),
          nullif(regexp_extract(replace(raw, '\\"', '"'), '"' || regexp_escape(${name}) || '"\\s*:\\s*("[^"]*"?|[^\\s",{}\\[\\]]+)', 1), ''))\
        """,
        "members",
        Sql.list(
            ROWS,
            row -> "(TRY_CAST(raw AS JSON) -> %s)::VARCHAR".formatted(literal(row + pointer))),
        "name",
        literal(name));
  }
}

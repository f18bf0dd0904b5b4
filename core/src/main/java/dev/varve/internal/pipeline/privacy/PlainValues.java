package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.HashedText;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.text.ScannedField;
import java.util.List;
import java.util.Optional;

/** What a table stores for a value that a user gives in plain text, as to {@code explain}. */
public final class PlainValues {
  private PlainValues() {}

  /**
   * The texts that a column may hold for a value: its hashes if the column is hashed, since the
   * source may have had it as text or as what it looks like, and else the value itself.
   */
  public static List<String> stored(
      Session session, TableSettings settings, Schema schema, String column, String plain) {
    Protector rules = Protector.of(session, settings, schema);
    if (rules.ruleOf(column).action() != FieldRule.Action.HASH) {
      return List.of(plain);
    }
    KeyedHash hash = HashKeyCheck.require(session, column);
    Steps steps =
        new Steps(Rows.in(Relation.ofQuery(Sql.of("SELECT %s AS v", literal(plain)), "v")));
    Sql text = Sql.of("v");
    TimeText times = settings.capture().times();
    Sql looksLike =
        new SourceValue(
                text,
                text,
                text,
                Scalar.STRING,
                Sql.FALSE,
                SourceValue.Typing.NONE,
                ScannedField.NONE.forms())
            .hashedText(false, times, steps);
    Sql declared =
        settings
            .columns()
            .typeOf(column)
            .map(type -> HashedText.of(TextValues.parseDeclared(text, type, times), type))
            .orElse(text);
    return session
        .list(
            Sql.of(
                "SELECT unnest([%s, v, %s]) FROM %s",
                declared, looksLike, steps.rows().relation(session)),
            row -> Optional.ofNullable(row.getString(1)))
        .stream()
        .flatMap(Optional::stream)
        .distinct()
        .map(hash::of)
        .toList();
  }
}

package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toMap;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Asks about a key of whole numbers that one input writes as {@code 1}, and another as {@code 1.0}
 * or with spaces. A key without a declared type is compared as text, so those would be two rows.
 */
final class RespeltKeys {
  /** One writer spells all keys of a file alike, so its first rows show how. */
  private static final long FIRST_ROWS = 1000;

  /** Input 0 stands for all that the table has taken. */
  private static final long EARLIER = 0;

  private enum Form {
    PLAIN,
    RESPELT,
    OTHER
  }

  /** An input has some key of this form, such as the example. */
  private record Found(long input, Form form, String example) {}

  private RespeltKeys() {}

  /** Takes the rows of new inputs, and the entries that count among those in the changelog. */
  static void check(
      Session session,
      TableSettings settings,
      Schema schema,
      List<Input> inputs,
      Rows rows,
      Changelog changelog,
      List<LedgerEntry> taken) {
    for (String name : settings.key()) {
      int place = schema.indexOf(name);
      if (place < 0
          || schema.columns().get(place).type() != Scalar.STRING
          || settings.columns().typeOf(name).isPresent()) {
        continue;
      }
      Sql key = Schema.alias(place);
      Rows fresh =
          rows.where(Sql.of("row_no <= %s", number(FIRST_ROWS)))
              .select(SelectList.of("input").with("v", key));
      List<Found> found = new ArrayList<>(forms(session, fresh));
      if (!taken.isEmpty() && !showsText(found)) {
        found.addAll(
            forms(
                session,
                first(
                    changelog
                        .scan(InputIds.of(taken), List.of(key), List.of())
                        .select(SelectList.of().with("input", number(EARLIER)).with("v", key)))));
      }
      Map<Form, Found> byForm =
          found.stream().collect(toMap(Found::form, one -> one, (one, later) -> one));
      Found plain = byForm.get(Form.PLAIN);
      Found respelt = byForm.get(Form.RESPELT);
      if (plain != null && respelt != null && !showsText(found)) {
        throw VarveException.failed(
            "The key '%1$s' is written like %2$s, but like %3$s. If those are the same numbers,"
                + " declare its type in 'columns', as %1$s: long. If they are different keys,"
                + " declare %1$s: string.",
            name, describe(plain, inputs), describe(respelt, inputs));
      }
    }
  }

  /** An input that has both forms tells them apart itself. */
  private static boolean showsText(List<Found> found) {
    return found.stream().anyMatch(one -> one.form() == Form.OTHER)
        || found.stream().map(Found::input).distinct().count() < found.size();
  }

  private static Rows first(Rows keys) {
    return keys.map((task, some) -> some.limit(FIRST_ROWS));
  }

  private static List<Found> forms(Session session, Rows keys) {
    Relation forms =
        TaskRunner.of(session)
            .gather(
                "spelling",
                keys,
                (task, some) ->
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT input, CASE WHEN regexp_full_match(v, '-?[0-9]+') THEN 'PLAIN'
                                               WHEN regexp_full_match(v, ' *-?[0-9]+([.]0+)? *') THEN 'RESPELT'
                                               ELSE 'OTHER' END AS form, min(v) AS example
                            FROM %s WHERE v IS NOT NULL GROUP BY input, form\
                            """,
                            some),
                        "input",
                        "form",
                        "example"));
    return session.list(
        Sql.of(
            "SELECT input, form, min(example) FROM %s GROUP BY input, form ORDER BY input", forms),
        row -> new Found(row.getLong(1), Form.valueOf(row.getString(2)), row.getString(3)));
  }

  private static String describe(Found found, List<Input> inputs) {
    return "'%s' in %s"
        .formatted(
            found.example(),
            inputs.stream()
                .filter(input -> input.id() == found.input())
                .map(input -> input.origin().path())
                .findFirst()
                .orElse("the earlier input"));
  }
}

package dev.varve.internal.pipeline.source;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/** SQL for the raw text of a reject that is written from a slice's fields. */
public final class RawText {
  private RawText() {}

  /** In the form {@link RawLayout.Form#JSON}. */
  public static Sql ofFields(List<Field> fields) {
    return Sql.of("%s::VARCHAR", object(fields));
  }

  /**
   * In the form {@link RawLayout.Form#LOGGED}, for rows of the shape of events.
   *
   * @param logged SQL for what the changelog said of the row's arrival
   */
  public static Sql ofLogged(List<Field> fields, Sql logged) {
    return Sql.of(
        """
        json_merge_patch('{}', json_object('row', %s, 'change',
          {'op': event_op, 'stamp': event_stamp, 'seq': event_seq, 'unavailable': event_unavailable,
           'old': event_old, 'event': event, 'entry': input, 'logged': %s}))::VARCHAR\
        """,
        object(fields), logged);
  }

  private static Sql object(List<Field> fields) {
    List<Sql> members = new ArrayList<>();
    for (Field field : fields) {
      members.add(
          Sql.of(
              "%s, %s",
              literal(field.name()), Conversion.toText(Slice.alias(members.size()), field.type())));
    }
    return Sql.of("json_object(%s)", Sql.list(members));
  }
}

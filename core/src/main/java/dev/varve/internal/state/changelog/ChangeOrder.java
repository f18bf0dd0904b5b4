package dev.varve.internal.state.changelog;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import java.util.function.UnaryOperator;

/** The columns by which a changelog's rows are ordered. One changelog cannot mix two choices. */
public final class ChangeOrder {
  private ChangeOrder() {}

  public static boolean differs(TableSettings recorded, TableSettings now) {
    return !describe(recorded, now).equals(describe(now, now));
  }

  /** In words, with the columns under their current names. */
  public static String describe(TableSettings of, TableSettings current) {
    UnaryOperator<String> name = column -> Names.fold(current.columns().renames().column(column));
    String time =
        of.capture().time() == null
            ? "no time column"
            : "the time '" + name.apply(of.capture().time()) + "'";
    return time
        + of.capture().sequence().stream()
            .map(column -> " and the sequence '" + name.apply(column) + "'")
            .collect(joining());
  }
}

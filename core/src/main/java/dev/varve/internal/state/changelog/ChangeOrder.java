package dev.varve.internal.state.changelog;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The columns by which a changelog's rows are ordered. One changelog cannot mix two choices. */
public final class ChangeOrder {
  private ChangeOrder() {}

  public static boolean differs(TableSettings recorded, TableSettings now) {
    return !describe(recorded, now).equals(describe(now, now));
  }

  public static boolean sameTime(TableSettings recorded, TableSettings now) {
    return Objects.equals(time(recorded, now), time(now, now));
  }

  private static @Nullable String time(TableSettings of, TableSettings current) {
    String time = of.capture().time();
    return time == null ? null : Names.fold(current.columns().renames().column(time));
  }

  /** In words, with the columns under their current names. */
  public static String describe(TableSettings of, TableSettings current) {
    UnaryOperator<String> name = column -> Names.fold(current.columns().renames().column(column));
    String time = time(of, current);
    return (time == null ? "no time column" : "the time '" + time + "'")
        + of.capture().sequence().stream()
            .map(column -> " and the sequence '" + name.apply(column) + "'")
            .collect(joining());
  }
}

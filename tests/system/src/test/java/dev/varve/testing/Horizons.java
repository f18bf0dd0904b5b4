package dev.varve.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.retention.Expired;
import dev.varve.internal.pipeline.retention.Retention;
import dev.varve.internal.pipeline.workspace.Workspace;
import java.time.Instant;
import java.util.OptionalLong;

/** Applies retention as on a day whose horizon is a given time, which no setting could hit. */
public final class Horizons {
  private Horizons() {}

  /** At the start of a day in March 2024, for main.items. */
  @CanIgnoreReturnValue
  public static Expired apply(Pipeline pipeline, int day) {
    return apply(pipeline, "main.items", Instant.parse("2024-03-%02dT00:00:00Z".formatted(day)));
  }

  @CanIgnoreReturnValue
  public static Expired apply(Pipeline pipeline, String table, Instant horizon) {
    Expired expired =
        Workspace.change(
            WrongClock.config(pipeline),
            (workspace, session) ->
                new Retention(session, workspace, TableName.parse(table), true)
                    .apply(OptionalLong.of(Micros.of(horizon))));
    assertThat(expired.problems()).isEmpty();
    return expired;
  }
}

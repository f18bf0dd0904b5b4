package dev.varve.internal.config;

import java.io.Serializable;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What counts as a version.
 *
 * @param ignored columns whose changes update a version instead of opening one
 * @param openEnd the end of open versions, in place of NULL
 */
public record HistorySettings(
    boolean recordDeletes, List<String> ignored, @Nullable Instant openEnd)
    implements Serializable {
  static final List<String> SETTINGS = List.of("deletes", "ignore", "open_end");

  private enum Deletes {
    CLOSE,
    RECORD
  }

  static HistorySettings of(SettingsNode node) {
    return new HistorySettings(
        node.get("deletes").choice(Deletes.class).orElse(Deletes.CLOSE) == Deletes.RECORD,
        node.get("ignore").names(),
        node.get("open_end")
            .parse(
                text -> Quantities.instant(text, ZoneOffset.UTC, LocalTime.MIDNIGHT),
                "a date or time such as 2250-01-01")
            .orElse(null));
  }
}

package dev.varve.internal.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Serializable;
import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How full loads are recognised and dated.
 *
 * @param patterns globs below the table's folder; each file or folder that matches is one load
 * @param time the time of new loads, over anything that they say
 * @param ignoresVanished whether taken files are cleared away, so that their going means nothing
 * @param partialSnapshots times within the snapshots that were filtered
 */
public record LoadSettings(
    List<String> patterns,
    @Nullable Instant time,
    Duration overlap,
    Duration settle,
    boolean keepLatestDuplicate,
    MaxDeletes maxDeletes,
    boolean ignoresVanished,
    Snapshots snapshots,
    List<Instant> partialSnapshots)
    implements Serializable {
  static final List<String> SETTINGS =
      List.of(
          "loads",
          "load_time",
          "overlap",
          "settle",
          "duplicates",
          "max_deletes",
          "vanished",
          "snapshots",
          "partial_snapshots");

  /**
   * What is known of the snapshots among events. One that was filtered is marked just as a whole
   * one is.
   */
  public enum Snapshots {
    ASK,
    WHOLE,
    PARTIAL
  }

  private enum Duplicates {
    STOP,
    LATEST
  }

  private enum Vanished {
    STOP,
    IGNORE
  }

  static LoadSettings of(SettingsNode node, ZoneId zone) {
    LoadSettings settings =
        new LoadSettings(
            node.get("loads").list(),
            node.get("load_time")
                .parse(
                    text -> Quantities.instant(text, zone, LocalTime.MIDNIGHT),
                    "a time such as 2024-03-01T10:00:00Z")
                .orElse(null),
            node.get("overlap").duration().orElse(Duration.ofMinutes(10)),
            node.get("settle").duration().orElse(Duration.ZERO),
            node.get("duplicates").choice(Duplicates.class).orElse(Duplicates.STOP)
                == Duplicates.LATEST,
            node.get("max_deletes")
                .parse(MaxDeletes::parse, "a share such as 20%, or a number of rows")
                .orElse(MaxDeletes.DEFAULT),
            node.get("vanished").choice(Vanished.class).orElse(Vanished.STOP) == Vanished.IGNORE,
            node.get("snapshots").choice(Snapshots.class).orElse(Snapshots.ASK),
            times(node.get("partial_snapshots"), zone));
    try {
      settings.matchers();
    } catch (IllegalArgumentException e) {
      throw node.get("loads").wrong("must be a pattern such as 'export_*.csv'");
    }
    return settings;
  }

  private static List<Instant> times(SettingsNode node, ZoneId zone) {
    try {
      return node.list().stream()
          .map(text -> Quantities.instant(text, zone, LocalTime.MIDNIGHT))
          .toList();
    } catch (DateTimeException e) {
      throw node.wrong("must be a list of times such as 2024-03-01T10:00:00Z");
    }
  }

  @CanIgnoreReturnValue
  public List<PathMatcher> matchers() {
    return patterns.stream()
        .map(
            pattern ->
                FileSystems.getDefault().getPathMatcher("glob:" + pattern.replaceFirst("/$", "")))
        .toList();
  }
}

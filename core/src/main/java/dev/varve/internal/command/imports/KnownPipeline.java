package dev.varve.internal.command.imports;

import dev.varve.internal.base.util.Names;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the histories that a tool keeps.
 *
 * @param validFrom the name that gives the tool away
 * @param zone null unless its times always have the same one
 */
record KnownPipeline(
    String validFrom,
    List<String> bookkeeping,
    @Nullable String deleted,
    @Nullable Duration endGap,
    @Nullable ZoneId zone) {
  private static final List<KnownPipeline> ALL =
      List.of(
          new KnownPipeline(
              "dbt_valid_from",
              List.of("dbt_scd_id", "dbt_updated_at", "dbt_is_deleted"),
              "dbt_is_deleted",
              Duration.ZERO,
              null),
          new KnownPipeline(
              "_fivetran_start",
              List.of("_fivetran_*"),
              null,
              Duration.ofMillis(1),
              ZoneOffset.UTC),
          new KnownPipeline(
              "_valid_from",
              List.of("_is_current", "_ended_by", "_is_deleted", "_applied_at"),
              "_is_deleted",
              Duration.ZERO,
              null));

  static KnownPipeline of(String validFrom) {
    return ALL.stream()
        .filter(known -> Names.same(known.validFrom, validFrom))
        .findFirst()
        .orElse(new KnownPipeline(validFrom, List.of(), null, null, null));
  }
}

package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.From;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Table;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retractions;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state that Varve stores with each commit to a changelog, from which the next batch carries
 * on.
 *
 * @param attempt the one that won the latest batch
 * @param settings the table's, so that the lake describes itself
 * @param names of the changelog's added columns; fixed when it is created
 * @param events whether the table has had events, which take more added columns
 * @param documents whether its rows are MongoDB's documents
 * @param erasures whether keys have been erased from it
 * @param source the folder that its latest input came from
 * @param replayedIn the batch that last logged all its rows again, or 0
 * @param recordedOrigins null if it knows of none
 * @param hashKey the fingerprint of the key of its hashed columns; null if it has none
 * @param horizon null until retention is first applied
 * @param earlierPrivacy empty unless its privacy settings have been relaxed
 */
public record ChangelogMarker(
    @JsonProperty("format_version") int formatVersion,
    @JsonProperty("attempt") Attempt attempt,
    @JsonProperty("schema") Schema schema,
    @JsonProperty("settings") JsonNode settings,
    @JsonProperty("names") Map<String, String> names,
    @JsonProperty("events") boolean events,
    @JsonProperty("documents") boolean documents,
    @JsonProperty("erasures") boolean erasures,
    @JsonProperty("source") @Nullable String source,
    @JsonProperty("replayed_in") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long replayedIn,
    @JsonProperty("origins") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable KnownOrigins recordedOrigins,
    @JsonProperty("hash_key") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String hashKey,
    @JsonProperty("horizon") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Horizon horizon,
    @JsonProperty("earlier_privacy")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<EarlierPrivacy> earlierPrivacy)
    implements Serializable {
  public static ChangelogMarker of(Table changelog) {
    return FormatVersion.read(changelog, ChangelogMarker.class);
  }

  /** Whether a table that is named like a changelog is one. */
  public static boolean isChangelog(Table table) {
    return table
        .marker()
        .filter(marker -> Json.read(marker, JsonNode.class).has("attempt"))
        .isPresent();
  }

  public KnownOrigins origins() {
    return requireNonNullElse(recordedOrigins, KnownOrigins.NONE);
  }

  public TableSettings tableSettings() {
    return TableSettings.of(new SettingsNode("", settings));
  }

  public Field field(AddedColumn column) {
    return new Field(
        names.getOrDefault(column.standardName(), column.standardName()), column.type());
  }

  /** The changelog's columns besides the source's. */
  public List<AddedColumn> added() {
    return events
        ? Changelog.ADDED
        : Changelog.ADDED.subList(0, Changelog.ADDED.indexOf(AddedColumn.TOPIC));
  }

  public TableState known(List<LedgerEntry> entries, Retractions retractions) {
    return new TableState(
        entries,
        retractions,
        schema,
        events ? tableSettings().key() : origins().haveShards() ? List.of(From.SHARD) : List.of(),
        documents,
        origins(),
        0);
  }

  public ChangelogMarker withErasures() {
    return new ChangelogMarker(
        formatVersion,
        attempt,
        schema,
        settings,
        names,
        events,
        documents,
        true,
        source,
        replayedIn,
        recordedOrigins,
        hashKey,
        horizon,
        earlierPrivacy);
  }

  /** The latest removal by retention; null if it has removed nothing. */
  public Horizon.@Nullable Removal removal() {
    return horizon == null ? null : horizon.removal();
  }

  public ChangelogMarker with(@Nullable Horizon other) {
    return new ChangelogMarker(
        formatVersion,
        attempt,
        schema,
        settings,
        names,
        events,
        documents,
        erasures,
        source,
        replayedIn,
        recordedOrigins,
        hashKey,
        other,
        earlierPrivacy);
  }

  public ChangelogMarker with(List<EarlierPrivacy> others) {
    return new ChangelogMarker(
        formatVersion,
        attempt,
        schema,
        settings,
        names,
        events,
        documents,
        erasures,
        source,
        replayedIn,
        recordedOrigins,
        hashKey,
        horizon,
        others);
  }

  ChangelogMarker with(Schema other) {
    return new ChangelogMarker(
        formatVersion,
        attempt,
        other,
        settings,
        names,
        events,
        documents,
        erasures,
        source,
        replayedIn,
        recordedOrigins,
        hashKey,
        horizon,
        earlierPrivacy);
  }
}

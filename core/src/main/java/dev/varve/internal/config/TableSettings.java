package dev.varve.internal.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's settings.
 *
 * @param tree the settings as written, which the lake keeps so that it describes itself
 * @param derived the outputs besides the changelog
 * @param keepHistory null if all history is kept
 */
public record TableSettings(
    JsonNode tree,
    List<String> key,
    From from,
    Mode mode,
    @Nullable String rowTime,
    Set<Output> derived,
    CaptureSettings capture,
    ColumnSettings columns,
    CsvSettings csv,
    LoadSettings loads,
    PrivacySettings privacy,
    HistorySettings history,
    @Nullable KeepHistory keepHistory,
    UpkeepSettings upkeep,
    Map<Output, OutputSettings> layouts)
    implements Serializable {
  private static final List<String> SETTINGS =
      Stream.of(
              List.of(
                  "key",
                  "mode",
                  "row_time",
                  "outputs",
                  "path",
                  "from",
                  "mirror",
                  "history",
                  "changelog",
                  "keep_history",
                  "upkeep"),
              CaptureSettings.SETTINGS,
              ColumnSettings.SETTINGS,
              CsvSettings.SETTINGS,
              LoadSettings.SETTINGS,
              PrivacySettings.SETTINGS,
              OutputSettings.SETTINGS)
          .flatMap(List::stream)
          .toList();

  /** How rows relate to each other. */
  public enum Mode {
    /** Rows with one key are states of one thing. */
    MERGE,
    /** Every row stays. */
    APPEND,
    /** Every row stays until the next full load. */
    REPLACE
  }

  @CanIgnoreReturnValue
  public static TableSettings of(SettingsNode node) {
    node.allow(SETTINGS);
    Map<Output, OutputSettings> layouts = new EnumMap<>(Output.class);
    for (Output output : Output.values()) {
      SettingsNode own = node.get(output.word());
      List<String> extra = output == Output.HISTORY ? HistorySettings.SETTINGS : List.of();
      own.allow(Stream.concat(OutputSettings.SETTINGS.stream(), extra.stream()).toList());
      layouts.put(output, OutputSettings.of(node, own));
    }
    Mode mode = node.get("mode").choice(Mode.class).orElse(Mode.MERGE);
    CaptureSettings capture = CaptureSettings.of(node);
    return new TableSettings(
        node.value(),
        mode == Mode.MERGE ? node.get("key").names() : List.of(),
        From.of(node.get("from")),
        mode,
        node.get("row_time").text().orElse(null),
        derived(node.get("outputs")),
        capture,
        ColumnSettings.of(node, capture.zone()),
        CsvSettings.of(node),
        LoadSettings.of(node, capture.zone()),
        PrivacySettings.of(node),
        HistorySettings.of(node.get("history")),
        KeepHistory.of(node.get("keep_history")),
        UpkeepSettings.of(node.get("upkeep")),
        layouts);
  }

  /**
   * These settings with a key that the input has named, if they name none themselves. The shard
   * joins any key.
   */
  public TableSettings orKey(List<String> named) {
    List<String> whole = key.isEmpty() ? named : key;
    if (named.contains(From.SHARD) && !Names.contains(whole, From.SHARD)) {
      whole = Stream.concat(Stream.of(From.SHARD), whole.stream()).toList();
    }
    if (whole.equals(key) || whole.equals(List.of(From.SHARD)) || mode != Mode.MERGE) {
      return this;
    }
    ObjectNode copy = tree.deepCopy();
    return of(new SettingsNode("", copy.set("key", Json.tree(whole))));
  }

  /** For reading one origin's rows, which get their shard later. */
  public TableSettings withoutFrom() {
    ObjectNode copy = tree.deepCopy();
    return copy.remove("from") == null ? this : of(new SettingsNode("", copy));
  }

  /** These settings, with some taken from others. */
  public TableSettings withValuesOf(TableSettings other, List<String> names) {
    ObjectNode copy = tree.deepCopy();
    copy.remove(names);
    names.stream().filter(other.tree::has).forEach(name -> copy.set(name, other.tree.get(name)));
    return of(new SettingsNode("", copy));
  }

  /**
   * For rows on which the privacy settings have acted. A declared type is that of the source's
   * value, and so is left out for a column that they replace.
   */
  public TableSettings asStored() {
    if (privacy.isEmpty()) {
      return this;
    }
    FieldRule row = FieldRule.ofRow(privacy, columns.renames());
    ColumnSettings stored =
        columns.withoutTypesOf(
            field ->
                row.member(field.name()).action() == FieldRule.Action.HASH
                    || (field.type().isNested() && row.member(field.name()).mayAlterMembers())
                    || privacy.expressions().entrySet().stream()
                        .anyMatch(
                            computed ->
                                Names.same(computed.getKey(), field.name())
                                    && Names.contains(computed.getValue().reads(), field.name())));
    return new TableSettings(
        tree,
        key,
        from,
        mode,
        rowTime,
        derived,
        capture,
        stored,
        csv,
        loads,
        privacy,
        history,
        keepHistory,
        upkeep,
        layouts);
  }

  /**
   * For rows as the source sends them. Their key is the columns from which this one is computed.
   */
  public TableSettings asSent() {
    List<String> sent = privacy.sourceKey(key);
    return sent.equals(key)
        ? this
        : of(new SettingsNode("", tree.<ObjectNode>deepCopy().set("key", Json.tree(sent))));
  }

  public OutputSettings layout(Output output) {
    return requireNonNull(layouts.get(output));
  }

  /** Whether a column, under its old or new name, is part of the key or a sibling of one. */
  public boolean isKey(String column) {
    Renames renames = columns.renames();
    return key.stream().anyMatch(part -> renames.isOf(part, column));
  }

  private static Set<Output> derived(SettingsNode node) {
    Set<Output> outputs = EnumSet.noneOf(Output.class);
    node.names().forEach(word -> outputs.add(node.choice(Output.class, word)));
    if (outputs.isEmpty()) {
      return EnumSet.of(Output.HISTORY, Output.MIRROR);
    }
    outputs.remove(Output.CHANGELOG);
    return outputs;
  }

  /** The columns that a mirror or history has besides the source's. */
  public List<AddedColumn> added(Output output) {
    if (output == Output.MIRROR) {
      return List.of(AddedColumn.CHANGED_AT, AddedColumn.APPLIED_AT);
    }
    return Stream.of(
            AddedColumn.VALID_FROM,
            AddedColumn.VALID_TO,
            AddedColumn.IS_CURRENT,
            AddedColumn.ENDED_BY,
            AddedColumn.IS_DELETED,
            AddedColumn.APPLIED_AT)
        .filter(column -> column != AddedColumn.IS_DELETED || history().recordDeletes())
        .toList();
  }
}

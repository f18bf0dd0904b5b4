package dev.varve.internal.config;

import dev.varve.internal.base.schema.Renames;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** What a table's privacy settings need of each of its source's columns. */
public final class SourceColumns {
  private final TableSettings settings;
  private final Renames renames;
  private final FieldRule row;
  private final List<String> read;

  public SourceColumns(TableSettings settings, Renames renames) {
    this.settings = settings;
    this.renames = renames;
    this.row = FieldRule.ofRow(settings.privacy(), renames);
    CaptureSettings capture = settings.capture();
    this.read =
        Stream.of(
                settings.privacy().filter().stream().flatMap(sql -> sql.reads().stream()),
                settings.privacy().expressions().values().stream()
                    .flatMap(sql -> sql.reads().stream()),
                Stream.ofNullable(capture.time()),
                Stream.ofNullable(capture.operation()),
                capture.sequence().stream())
            .flatMap(names -> names)
            .toList();
  }

  public FieldRule ruleOf(String column) {
    return row.member(column);
  }

  /** Whether an expression reads all of it, or it describes the change. */
  public boolean isReadWhole(String column) {
    return isAmong(read, column);
  }

  /** Whether it is left out, and nothing needs its values, so that a source need not send them. */
  public boolean isUnneeded(String column) {
    return ruleOf(column).action() == FieldRule.Action.DROP
        && !isReadWhole(column)
        && !settings.isKey(column);
  }

  /** Whether a setting goes by its name, and would not find it within another column. */
  public boolean isNamed(String column) {
    FieldRule rule = ruleOf(column);
    return !settings.privacy().include().isEmpty()
        || rule.action() != FieldRule.Action.KEEP
        || rule.expectsMembers()
        || isReadWhole(column)
        || isAmong(settings.privacy().compute().keySet(), column);
  }

  private boolean isAmong(Collection<String> names, String column) {
    return names.stream().anyMatch(name -> renames.isOf(name, column));
  }
}

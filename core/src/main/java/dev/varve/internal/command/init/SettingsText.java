package dev.varve.internal.command.init;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.SettingsNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Writes the drafted settings as YAML with comments. It builds the text itself, since YAML
 * libraries cannot place comments as it needs.
 */
final class SettingsText {
  private static final Pattern PLAIN = Pattern.compile("(?!null$)[A-Za-z_/][\\w./-]*");
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  private final StringBuilder text = new StringBuilder();

  private SettingsText() {}

  static String of(Config config, Location folder, List<TablePlan> tables) {
    SettingsText settings = new SettingsText();
    settings.comment("", "Drafted by 'varve init' from a sample of each table's files.");
    settings.comment("", "Settle each TODO, then try it with 'varve run --dry-run'.");
    settings.places(config, folder);
    List<CaptureColumns> captures =
        tables.stream().filter(table -> table.files() > 0).map(TablePlan::capture).toList();
    CaptureColumns shared =
        new CaptureColumns(
            common(captures, capture -> Optional.ofNullable(capture.time())).orElse(null),
            common(captures, capture -> Optional.of(capture.sequence())).orElse(List.of()),
            null,
            null);
    if (!shared.equals(CaptureColumns.NONE)) {
      settings.line("\ndefaults:");
      settings.capture("  ", shared, CaptureColumns.NONE);
    }
    settings.line("\ntables:");
    tables.forEach(table -> settings.table(table, shared));
    return settings.text.toString().stripTrailing() + "\n";
  }

  private static <T> Optional<T> common(
      List<CaptureColumns> captures, Function<CaptureColumns, Optional<T>> setting) {
    List<Optional<T>> values = captures.stream().map(setting).distinct().toList();
    return values.size() == 1 ? values.get(0) : Optional.empty();
  }

  private void places(Config config, Location folder) {
    line("\nsource:");
    line("  path: " + path(folder, config.sourceFolder()));
    line("lake:");
    line("  path: " + path(folder, config.lakeFolder()));
    String format = config.format().orElse("iceberg");
    config.format().ifPresent(asked -> line("  format: " + scalar(asked)));
    if (!config.lakeFolder().isLocal() && Names.same(format, "iceberg")) {
      line("  catalog: {type: glue}  # A lake on S3 needs one: Glue, REST or JDBC.");
    }
  }

  private static String path(Location folder, Location place) {
    boolean below = folder.contains(place) && !folder.equals(place);
    return scalar(below ? folder.pathTo(place) : place.text());
  }

  private void table(TablePlan table, CaptureColumns shared) {
    String indent = "    ";
    comment("  ", table.about() + ".");
    line("  " + scalar(table.name().toString()) + ":");
    table.todo().forEach(todo -> comment(indent, "TODO: " + todo));
    if (!table.key().isEmpty()) {
      comment(indent + "key: " + list(table.key()) + "  ", "The key " + table.keySource() + ".");
    }
    table
        .guess()
        .ifPresent(
            guess ->
                comment(
                    indent,
                    "key: %s  # A guess: %s.".formatted(list(guess.columns()), guess.reason())));
    capture(indent, table.capture(), shared);
    if (table.nullWord()) {
      line(indent + "null_value: '" + SampleProfile.NULL_WORD + "'");
    }
    if (!table.beforePrefix().equals(BeforePrefix.USUAL)) {
      comment(
          indent + "before_prefix: " + table.beforePrefix() + "  ",
          "A column of its own begins with " + BeforePrefix.USUAL + ".");
    }
    personal(indent, table.personal());
    columns(indent, table.columns());
    line("");
  }

  private void capture(String indent, CaptureColumns capture, CaptureColumns shared) {
    if (capture.time() != null && shared.time() == null) {
      line(indent + "time: " + scalar(capture.time()) + "  # When the capture saw each change.");
    }
    if (!capture.sequence().isEmpty() && shared.sequence().isEmpty()) {
      line(indent + "sequence: " + list(capture.sequence()) + "  # The place in the source's log.");
    }
    if (capture.likelyTime() != null) {
      comment(indent, "time: " + scalar(capture.likelyTime()) + "  # If the capture added it.");
    }
    if (capture.rowTime() != null) {
      comment(indent, "row_time: " + scalar(capture.rowTime()) + "  # To date versions by it.");
    }
  }

  private void personal(String indent, PersonalColumns columns) {
    if (!columns.toExclude().isEmpty()) {
      comment(
          indent,
          "exclude_columns: %s  # These look personal. This keeps them out of the lake."
              .formatted(list(columns.toExclude())));
    }
    if (!columns.toHash().isEmpty()) {
      comment(
          indent,
          "hash_columns: %s  # These look personal. This stores only their hashes, and needs lake.hash_key."
              .formatted(list(columns.toHash())));
    }
  }

  private void columns(String indent, Columns columns) {
    boolean typed =
        columns.fields().stream().anyMatch(field -> field.type() != Type.Scalar.UNKNOWN);
    String start = columns.declare() ? indent : indent + "# ";
    if (!typed) {
      if (!columns.fields().isEmpty()) {
        line(start + "columns: " + list(columns.names()));
      }
      return;
    }
    line(start + "columns:");
    for (Field field : columns.fields()) {
      String type = field.type() == Type.Scalar.UNKNOWN ? "" : " " + field.type().spelling();
      line(start + "  " + scalar(field.name()) + ":" + type);
    }
  }

  private void comment(String before, String comment) {
    line(before + "# " + printable(comment));
  }

  private void line(String line) {
    text.append(line).append('\n');
  }

  private static String list(List<String> names) {
    return names.stream().map(SettingsText::scalar).collect(joining(", ", "[", "]"));
  }

  private static String scalar(String value) {
    return PLAIN.matcher(value).matches() && SettingsNode.quoted(value).equals(value)
        ? value
        : '"' + printable(value.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  /** A line break in a name would otherwise end its comment, and begin a setting. */
  private static String printable(String value) {
    return UNPRINTABLE
        .matcher(value)
        .replaceAll(odd -> "\\\\U%08X".formatted(odd.group().codePointAt(0)));
  }
}

package dev.varve.internal.command.erase;

import com.google.errorprone.annotations.FormatMethod;
import com.google.errorprone.annotations.FormatString;
import dev.varve.Receipt;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.privacy.ComputedValues;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.EarlierPrivacy;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.NamedField;
import dev.varve.internal.state.ledger.InputIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says where an erasure by a column may leave the person's rows in a table, and what to do. */
final class SearchGaps {
  private static final String BY_KEY = " Look up the person's keys in the source, and erase those.";

  private final TableName table;
  private final ChangelogMarker state;
  private final Schema schema;
  private final TableSettings settings;
  private final String column;

  SearchGaps(TableName table, ChangelogMarker state, String column) {
    this.table = table;
    this.state = state;
    this.schema = state.schema();
    this.settings = state.tableSettings();
    this.column = column;
  }

  /** Why the table's settings, now or earlier, keep its rows from showing the value. */
  Optional<Receipt.Warning> unsearchable() {
    FieldRule rule = FieldRule.ofRow(settings.privacy(), schema.renames());
    String path = "";
    for (String segment : column.split("\\.", -1)) {
      path = path.isEmpty() ? segment : path + "." + segment;
      rule = rule.member(segment);
      boolean whole = path.equals(column);
      if (rule.action() == FieldRule.Action.DROP) {
        return cannotSearch("left_out", "its settings leave out '%s', if its source has it", path);
      }
      ComputedValues.Kind kind = ComputedValues.kindOf(path, schema, settings);
      if (schema.column(schema.renames().column(path)).isPresent()
          && (whole
              ? kind == ComputedValues.Kind.OTHER
              : kind != ComputedValues.Kind.NOT_COMPUTED)) {
        return cannotSearch("computed", "it has only what 'compute' makes of '%s'", path);
      }
      if (rule.action() == FieldRule.Action.HASH
          && (!whole || settings.columns().typeOf(path).filter(Type::isNested).isPresent())) {
        return cannotSearch("hashed", "it has one hash for all that is in '%s'", path);
      }
      for (EarlierPrivacy earlier : state.earlierPrivacy()) {
        FieldRule then = earlier.rule(schema.renames());
        for (String part : path.split("\\.", -1)) {
          then = then.member(part);
        }
        if (then.action() == FieldRule.Action.DROP) {
          return cannotSearch("left_out", "earlier settings left '%s' out of its old rows", path);
        }
        if (earlier.compute().keySet().stream().anyMatch(then::isNamedBy)) {
          return cannotSearch("computed", "earlier settings computed '%s' in its old rows", path);
        }
      }
    }
    return Optional.empty();
  }

  /** For a table in which nothing was found. A hash does not show whether it is that of a list. */
  Optional<Receipt.Warning> hashed() {
    return field().isHashed() && !field().isInKey()
        ? warning(
            "hashed",
            "%s has no hash of exactly this value in '%s'. Hashes cannot be searched for an element of a list, or for another spelling. If the source may have it so, erase the person's keys."
                .formatted(table, column))
        : Optional.empty();
  }

  /** A nested field of the same name is another column. */
  Optional<Receipt.Warning> nested() {
    List<String> paths =
        schema.fields().stream()
            .flatMap(field -> pathsWithin(field.name(), field.type()))
            .filter(path -> Names.fold(path).endsWith("." + Names.fold(column)))
            .toList();
    return paths.isEmpty()
        ? Optional.empty()
        : warning(
            "nested",
            "%s was not searched by %s. A nested field needs an erasure of its own, under its whole path."
                .formatted(table, Remarks.some(paths)));
  }

  /** Counts the rows that differ from a value only in letter case or the spaces around it. */
  Optional<Receipt.Warning> otherSpellings(
      Session session, Catalog catalog, List<Map<String, @Nullable String>> given) {
    List<Sql> texts = field().textsInRow();
    if (texts.isEmpty() || field().isHashed()) {
      return Optional.empty();
    }
    TableLog log = Request.log(session, catalog, table);
    List<Map<String, @Nullable String>> sought = new ArrayList<>(given);
    sought.addAll(new ComputedValues(session, catalog, log).of(given));
    Sql values = GivenValues.texts(session, sought);
    long rows =
        session.count(
            log.changelog()
                .unfiltered()
                .rows(InputIds.of(log.taken()), texts, List.of())
                .where(
                    Sql.any(
                        texts,
                        own ->
                            Sql.of(
                                "(lower(trim(%1$s)) IN (SELECT lower(trim(text)) FROM %2$s) AND"
                                    + " %1$s NOT IN (SELECT text FROM %2$s))",
                                own, values))));
    return rows == 0
        ? Optional.empty()
        : warning(
            "other_spelling",
            "%s keeps %s whose '%s' differs only in letter case or the spaces around it. If that is the same person, erase each spelling too."
                .formatted(table, Words.count(rows, "changelog row"), column));
  }

  private static Stream<String> pathsWithin(String path, Type type) {
    if (type instanceof Type.ListOf list) {
      return pathsWithin(path, list.element());
    }
    return type instanceof Type.Struct struct
        ? struct.fields().stream().flatMap(own -> pathsWithin(path + "." + own.name(), own.type()))
        : Stream.of(path);
  }

  private NamedField field() {
    return new NamedField(column, schema, settings);
  }

  @FormatMethod
  private Optional<Receipt.Warning> cannotSearch(
      String kind, @FormatString String reason, Object... parts) {
    return warning(
        kind,
        "%s cannot be searched for the source's '%s': %s.%s"
            .formatted(
                table,
                column,
                reason.formatted(parts),
                settings.key().isEmpty()
                    ? " Erase the person's rows there by another column."
                    : BY_KEY));
  }

  private Optional<Receipt.Warning> warning(String kind, String message) {
    return Optional.of(new Receipt.Warning(table.toString(), kind, message));
  }
}

package dev.varve.internal.pipeline.privacy;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.pipeline.ingest.FieldRoles;
import dev.varve.internal.pipeline.ingest.SliceValues;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Compares the names in privacy settings with the source's columns, since a typo would leak. */
public final class NameCheck {
  /** A column or nested field. It is {@code open} if its members are named in its values. */
  private record Place(String path, FieldRule rule, boolean open) {}

  private final Protector rules;
  private final PrivacySettings privacy;
  private final List<Slice> slices;

  /** By all the table's settings, even where only the new ones are checked. */
  private final FieldRule row;

  private final List<Place> places = new ArrayList<>();

  /** The folded paths of the places that the table has already. */
  private final Set<String> stored;

  /** Looks at the slices that are as the source sent them. */
  public NameCheck(Protector rules, DecodedRows rows) {
    this(rules, rows.slices().stream().filter(Protector::isFromSource).toList(), rows.leftOut());
  }

  /** Takes also the dotted paths of fields that the source has, and the slices lack. */
  public NameCheck(Protector rules, List<Slice> slices, Set<String> leftOut) {
    this.rules = rules;
    this.privacy = rules.privacy();
    this.slices = slices;
    this.row = FieldRule.ofRow(rules.settings().privacy(), rules.renames());
    rules.schema().fields().forEach(this::add);
    this.stored = places.stream().map(place -> Names.fold(place.path())).collect(toSet());
    Stream.of(
            slices.stream().flatMap(slice -> slice.fields().stream()),
            leftOut.stream().map(path -> new Field(path, Scalar.STRING)),
            rules.settings().columns().declared().stream(),
            privacy.expressions().entrySet().stream()
                .filter(added -> !Names.contains(added.getValue().reads(), added.getKey()))
                .map(added -> new Field(added.getKey(), Scalar.UNKNOWN)))
        .flatMap(fields -> fields)
        .distinct()
        .forEach(this::add);
  }

  /**
   * Stops the table where a name is most likely a mistake.
   *
   * @param isNew whether these settings meet the table for the first time. Only then are the names
   *     recorded in the remarks, which a run puts together for all its tables
   */
  public void run(Session session, boolean isNew, Remarks remarks) {
    requireKeyAndOrder();
    privacy.filter().ifPresent(filter -> requireColumnsOf(filter, session, isNew));
    Map<String, List<String>> settings = new LinkedHashMap<>();
    settings.put("include_columns", privacy.include());
    settings.put("exclude_columns", privacy.exclude());
    settings.put("hash_columns", privacy.hash());
    settings.put(
        "compute",
        privacy.expressions().values().stream().flatMap(sql -> sql.reads().stream()).toList());
    settings.forEach(
        (setting, entries) -> {
          for (String entry : entries) {
            boolean found = places.stream().anyMatch(place -> isNamed(place, entry));
            if (isNew && !slices.isEmpty()) {
              remarks.nameSought("'%s' in %s".formatted(entry, setting), found);
              if (!found && !setting.equals("include_columns")) {
                requireNoNearMiss(setting, entry);
              }
            }
          }
        });
    Stream.concat(privacy.exclude().stream(), privacy.hash().stream())
        .forEach(entry -> checkNewColumns(entry, isNew, remarks));
  }

  private void add(Field column) {
    add(column.name(), row.member(column.name()), column.type());
  }

  private void add(String path, FieldRule rule, Type type) {
    if (type instanceof Type.ListOf list) {
      add(path, rule, list.element());
      return;
    }
    places.add(new Place(path, rule, type == Scalar.STRING || type instanceof Type.MapOf));
    if (type instanceof Type.Struct struct) {
      struct
          .fields()
          .forEach(own -> add(path + "." + own.name(), rule.member(own.name()), own.type()));
    }
  }

  private static boolean isNamed(Place place, String entry) {
    return place.rule().isNamedBy(entry)
        || (place.open() && Names.fold(entry).startsWith(Names.fold(place.path()) + "."));
  }

  private void requireKeyAndOrder() {
    for (String key : rules.settings().key()) {
      FieldRule.Action action = rules.ruleOf(key).action();
      if (action == FieldRule.Action.DROP) {
        throw VarveException.failed(
            "The settings leave out '%s', which is a part of its key. Keep that column, and name it"
                + " in hash_columns to hide its values.",
            key);
      }
    }
    Stream.concat(privacy.exclude().stream(), privacy.hash().stream())
        .filter(rules::isCapture)
        .forEach(
            column -> {
              throw VarveException.failed(
                  "'%s' orders its changes, so the changelog must keep it as it is. Take it out of"
                      + " exclude_columns and hash_columns.",
                  column);
            });
  }

  /** Without one of its columns, a filter would delete every row that changes. */
  private void requireColumnsOf(RowExpression filter, Session session, boolean isNew) {
    for (String column : filter.reads()) {
      Predicate<Stream<Field>> has =
          fields -> fields.anyMatch(field -> rules.renames().isOf(column, field.name()));
      boolean known = places.stream().anyMatch(place -> place.rule().isNamedBy(column));
      for (Slice slice : slices) {
        if (!has.test(
                Stream.concat(
                    slice.fields().stream(), rules.settings().columns().declared().stream()))
            && (!slice.isEvents() || (isNew && !known))
            && hasValues(session, slice)) {
          throw VarveException.failed(
              "%s has no column '%s', which 'where' reads.%s If only some input has it, declare it"
                  + " in 'columns', and it counts as NULL elsewhere.",
              slice.where(), column, Names.suggestion(column, Field.names(slice.fields())));
        }
      }
    }
  }

  /** A delete may have only its key. */
  private boolean hasValues(Session session, Slice slice) {
    FieldRoles roles = FieldRoles.of(session, slice, rules.settings(), rules.schema());
    Sql operation =
        SliceValues.ofSome(session, slice, roles, rules.settings(), name -> false).operation();
    return session.count(
            slice.rows().relation(session).where(SourceRow.hasValues(operation)).limit(1))
        > 0;
  }

  /** A source may spell a hidden column in another way one day, or put it into a nested value. */
  private void checkNewColumns(String entry, boolean isNew, Remarks remarks) {
    String name = Names.fold(entry);
    List<String> declared = rules.settings().columns().names();
    for (Place place : plainPlacesBeside(entry)) {
      String path = Names.fold(place.path());
      if ((!isNew && stored.contains(path)) || Names.contains(declared, path)) {
        continue;
      }
      if (!stored.contains(path) && lettersOf(path).equals(lettersOf(name))) {
        throw VarveException.failed(
            "Its new column '%s' looks like '%s', which the settings hide, and would be stored as"
                + " it is. Hide it too. If it is harmless, declare it in 'columns'.",
            StringEscapeUtils.escapeJava(place.path()), entry);
      }
      if (isSlip(name, path) || path.endsWith("." + name)) {
        remarks.note(
            "'%s' is stored as it is, though the settings hide '%s'. If it is to be hidden too, name it there."
                .formatted(place.path(), entry));
      }
    }
  }

  /** Those that are stored as they come. A pattern or a short name is like too many of them. */
  private List<Place> plainPlacesBeside(String entry) {
    return entry.contains("*") || entry.contains("?") || entry.length() < 4
        ? List.of()
        : places.stream()
            .filter(place -> place.rule().action() == FieldRule.Action.KEEP)
            .filter(place -> rules.computedAs(place.path()).isEmpty())
            .toList();
  }

  private void requireNoNearMiss(String setting, String entry) {
    for (Place place : plainPlacesBeside(entry)) {
      if ((!setting.equals("compute") || rules.computedAs(entry).isPresent())
          && isSlip(Names.fold(entry), Names.fold(place.path()))) {
        throw VarveException.failed(
            "%s names '%s', which is no column of it, and '%s' would be stored as it is. Correct"
                + " the name. If it is meant for other tables only, %s.",
            setting,
            entry,
            StringEscapeUtils.escapeJava(place.path()),
            setting.equals("compute")
                ? "give this one 'compute: {%s: null}'".formatted(entry)
                : "give this one \"%s: ['!%s']\"".formatted(setting, entry));
      }
    }
  }

  /** One letter is wrong, two have changed places, or only the separators differ. */
  private static boolean isSlip(String one, String other) {
    int distance = LevenshteinDistance.getDefaultInstance().apply(one, other);
    return distance == 1
        || (distance == 2
            && Arrays.equals(one.chars().sorted().toArray(), other.chars().sorted().toArray()))
        || lettersOf(one).equals(lettersOf(other));
  }

  private static String lettersOf(String name) {
    return name.replaceAll("[^\\p{L}\\p{N}]", "");
  }
}

package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Slice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds out what privacy settings would alter in some stored rows, and puts it in words. */
final class PrivacyComparison {
  /** A checksum that is 0 for rows without the value. */
  private static final SqlTemplate CHECKSUM =
      SqlTemplate.of(
          "coalesce(bit_xor((hash(input, row_no, ${value}) >> 1)::BIGINT) FILTER (${value} IS NOT"
              + " NULL), 0)");

  /** The kinds of finding about columns. */
  private enum Fate {
    DROPPED("the values of %s"),
    HASHED("the plain values of %s"),
    COMPUTED("the source's values of %s"),
    CLEARED("all old values of %s (they cannot be given the new form)"),
    REDUCED("parts of %s"),
    ADDED("%s");

    private final String words;

    Fate(String words) {
      this.words = words;
    }
  }

  private final Session session;
  private final Schema schema;
  private final PrivacyDifference difference;
  private final Map<Fate, Set<String>> columns = new EnumMap<>(Fate.class);
  private final Set<String> uncomputable = new TreeSet<>();
  private long outside;
  private long failing;
  private long unsplit;
  private boolean details;

  PrivacyComparison(Session session, Schema schema, PrivacyDifference difference) {
    this.session = session;
    this.schema = schema;
    this.difference = difference;
  }

  /** Takes some rows, and what became of them. */
  void add(DecodedRows given, OldRowProtector.Result result) {
    result.steps().forEach(this::compare);
    if (!given.malformed().isEmpty() && difference.hidesText()) {
      unsplit +=
          TaskRunner.of(session).count(given.allMalformed().where(Sql.of("raw IS NOT NULL")));
    }
  }

  /** What would be gone for good. */
  List<String> losses() {
    List<String> all = new ArrayList<>();
    columns.forEach(
        (fate, names) -> {
          if (fate != Fate.ADDED) {
            all.add(fate.words.formatted(quoted(names)));
          }
        });
    if (outside > 0) {
      all.add(Words.count(outside, "row") + " outside 'where'");
    }
    if (failing > 0) {
      all.add(Words.count(failing, "row") + " on which the settings fail");
    }
    if (unsplit > 0) {
      all.add(
          "the text of %s that cannot be split into fields"
              .formatted(Words.count(unsplit, "reject")));
    }
    if (all.isEmpty() && details) {
      all.add("values in before-images, partial updates or deletes");
    }
    return all;
  }

  /** The computed columns that old rows would gain. */
  Set<String> added() {
    return columns.getOrDefault(Fate.ADDED, Set.of());
  }

  /** Those that old rows will be without, though new ones have them. */
  Set<String> lacking() {
    Set<String> all = new TreeSet<>(uncomputable);
    all.addAll(columns.getOrDefault(Fate.CLEARED, Set.of()));
    return all;
  }

  boolean clears() {
    return columns.containsKey(Fate.CLEARED);
  }

  static String quoted(Collection<String> names) {
    return names.stream().collect(joining("', '", "'", "'"));
  }

  private void compare(OldRowProtector.Step step) {
    Slice given = step.given();
    Slice made = step.made();
    PrivacySettings applied = step.applied().privacy();
    uncomputable.addAll(step.applied().uncomputable());
    if (applied.isEmpty()) {
      return;
    }
    FieldRule row = FieldRule.ofRow(applied, difference.renames());
    List<String> before = Field.names(given.fields());
    List<String> after = Field.names(made.fields());
    Map<String, Fate> doubtful = new LinkedHashMap<>();
    for (String name : before) {
      FieldRule rule = row.member(name);
      boolean computed =
          applied.compute().keySet().stream().anyMatch(own -> difference.isOf(own, name));
      if (Names.contains(step.applied().cleared(), name)) {
        doubtful.put(name, Fate.CLEARED);
      } else if (rule.action() == FieldRule.Action.HASH && !difference.onlyOrders(name)) {
        found(Fate.HASHED, name);
      } else if (!Names.contains(after, name)) {
        boolean siblingStays =
            after.stream().anyMatch(own -> Siblings.baseOf(own).equals(Siblings.baseOf(name)));
        found(computed ? Fate.COMPUTED : siblingStays ? Fate.REDUCED : Fate.DROPPED, name);
      } else if (computed && hasOtherType(name, made)) {
        found(Fate.COMPUTED, name);
      } else if (computed || rule.mayAlterMembers()) {
        doubtful.put(name, computed ? Fate.COMPUTED : Fate.REDUCED);
      }
    }
    after.stream()
        .filter(
            name ->
                !Names.contains(before, name)
                    && Names.contains(List.copyOf(applied.compute().keySet()), name))
        .forEach(name -> doubtful.put(name, Fate.ADDED));
    compareValues(given, made, doubtful, applied.where() != null);
  }

  private boolean hasOtherType(String name, Slice made) {
    Type stored = schema.column(name).map(Column::type).orElse(Scalar.UNKNOWN);
    Type computed = made.fields().get(Names.indexOf(Field.names(made.fields()), name)).type();
    return stored != Scalar.UNKNOWN && !Widening.isWithin(computed, stored);
  }

  /** A filter empties whole rows, which is no finding about their columns. */
  private void compareValues(Slice given, Slice made, Map<String, Fate> doubtful, boolean filters) {
    List<String> names = List.copyOf(doubtful.keySet());
    List<Sql> own = checksums(made, names, filters);
    own.add(Sql.of("count_if(withheld IS NOT NULL)"));
    own.add(filters && !given.isFiltered() ? Sql.of("count_if(outside)") : Sql.of("0"));
    List<long[]> then = parts(given, checksums(given, names, filters));
    List<long[]> now = parts(made, own);
    outside += now.stream().mapToLong(part -> part[own.size() - 1]).sum();
    failing += now.stream().mapToLong(part -> part[own.size() - 2]).sum();
    IntPredicate differs =
        i ->
            Stream.concat(then.stream(), now.stream())
                    .mapToLong(part -> part[i])
                    .reduce(0, (a, b) -> a ^ b)
                != 0;
    for (int i = 0; i < names.size(); i++) {
      Fate fate = requireNonNull(doubtful.get(names.get(i)));
      boolean mayBeTheFilter =
          filters && fate == Fate.REDUCED && !difference.ruleNow(names.get(i)).expectsMembers();
      if (differs.test(i) && !mayBeTheFilter) {
        found(fate, names.get(i));
      }
    }
    details |= differs.test(names.size()) || differs.test(names.size() + 1);
  }

  /** One for each name, one for what events say beside their fields, and one for all the fields. */
  private static List<Sql> checksums(Slice slice, List<String> names, boolean wholeRows) {
    List<String> fields = Field.names(slice.fields());
    IntFunction<Sql> text =
        i -> i < 0 ? Sql.NULL : Conversion.toText(Slice.alias(i), slice.fields().get(i).type());
    List<Sql> values = new ArrayList<>();
    names.forEach(name -> values.add(text.apply(Names.indexOf(fields, name))));
    values.add(
        slice.isEvents()
            ? Sql.of(
                "concat(nullif(list_sort(list_transform(map_entries(event_old), lambda e:"
                    + " lower(e.key) || e.value)), [])::VARCHAR, event.patch)")
            : Sql.NULL);
    values.add(
        wholeRows
            ? Sql.of(
                "concat('', %s)",
                Sql.list(IntStream.range(0, fields.size()).mapToObj(text).toList()))
            : Sql.NULL);
    return new ArrayList<>(
        values.stream().map(value -> CHECKSUM.with("value", value).sql()).toList());
  }

  /** Some aggregates, for each piece of a slice. */
  private List<long[]> parts(Slice slice, List<Sql> aggregates) {
    SelectList columns = SelectList.of();
    aggregates.forEach(
        each -> columns.with(Slice.alias(columns.names().size()), Sql.of("(%s)::BIGINT", each)));
    return session.list(
        TaskRunner.of(session)
            .gather("comparing", slice.rows(), (task, some) -> some.select(columns))
            .query(),
        row -> {
          long[] part = new long[aggregates.size()];
          for (int i = 0; i < part.length; i++) {
            part[i] = row.getLong(i + 1);
          }
          return part;
        });
  }

  private void found(Fate fate, String field) {
    columns
        .computeIfAbsent(fate, any -> new TreeSet<>())
        .add(difference.renames().column(Siblings.stemOf(field)));
  }
}

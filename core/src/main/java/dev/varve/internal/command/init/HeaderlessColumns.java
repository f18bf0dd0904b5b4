package dev.varve.internal.command.init;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.command.init.Sample.Row;
import dev.varve.internal.command.init.definitions.Definition;
import dev.varve.internal.pipeline.source.Operations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names the fields of files without a header. DMS writes a time, the table's columns, added columns
 * such as a sequence, and before-images; all but the table's columns are optional. A layout that is
 * one field out would fill every column with its neighbour, so one in doubt is only shown.
 */
final class HeaderlessColumns {

  private final List<Row> loads;
  private final List<Row> changes;
  private final List<Row> rows;
  private final int width;
  private final CaptureConventions conventions;

  private HeaderlessColumns(List<Sample> samples, CaptureConventions conventions) {
    this.loads = usualRows(samples, true);
    this.changes = usualRows(samples, false);
    this.rows = Stream.concat(loads.stream(), changes.stream()).toList();
    this.width = rows.stream().mapToInt(row -> row.fields().size()).max().orElse(0);
    this.conventions = conventions;
  }

  static Columns of(
      List<Sample> samples, @Nullable Definition definition, CaptureConventions conventions) {
    HeaderlessColumns files = new HeaderlessColumns(samples, conventions);
    if (definition == null) {
      return files.unnamed(
          "Its files have no header. Name the fields in 'columns', or give init a --schema.");
    }
    if (definition.kind() == Definition.Kind.PARTIAL) {
      return files.unnamed(
          "Its files have no header, and the order of the columns of %s is not known. Name the fields in 'columns'."
              .formatted(definition));
    }
    return files.match(definition);
  }

  /** A row of another width than most of its file is bad, and says nothing of the layout. */
  private static List<Row> usualRows(List<Sample> samples, boolean load) {
    return samples.stream()
        .filter(sample -> sample.load() == load)
        .flatMap(
            sample ->
                sample.rows().stream()
                    .collect(groupingBy(row -> row.fields().size()))
                    .values()
                    .stream()
                    .max(comparing(List::size))
                    .orElse(List.of())
                    .stream())
        .toList();
  }

  private Columns match(Definition definition) {
    List<Field> declared =
        definition.columns().stream()
            .dropWhile(
                column ->
                    definition.kind() == Definition.Kind.FILES && Names.same(column.name(), "op"))
            .toList();
    // The first field may be the table's own, if that is a time too.
    boolean mayBeOwn =
        definition.kind() == Definition.Kind.FILES
            || declared.stream()
                .limit(1)
                .anyMatch(column -> column.type().kind().startsWith("time"));
    List<Integer> starts = !isStamped() ? List.of(0) : mayBeOwn ? List.of(1, 0) : List.of(1);
    List<Columns> readings =
        starts.stream().map(start -> reading(definition, declared, start)).toList();
    return readings.stream().filter(Columns::declare).findFirst().orElse(readings.get(0));
  }

  /** Takes the table's columns to begin at a position. */
  private Columns reading(Definition definition, List<Field> declared, int start) {
    List<Field> fields = new ArrayList<>();
    if (start == 1) {
      fields.add(added("committed_at", Scalar.TIMESTAMP, declared));
    }
    List<String> doubts = new ArrayList<>();
    int sequence = sequencePosition();
    int room =
        (sequence >= 0 && definition.kind() == Definition.Kind.SOURCE ? sequence : width) - start;
    if (!definition.computed().isEmpty()) {
      doubts.add(
          "the database computes %s, which DMS may leave out"
              .formatted(String.join(", ", definition.computed())));
    }
    boolean listsImages = definition.kind() == Definition.Kind.FILES;
    if (room
        < declared.stream()
            .filter(column -> !(listsImages && column.name().matches("(?i)bi_.+")))
            .count()) {
      doubts.add(
          "it has %d columns, and the files have room for %d".formatted(declared.size(), room));
    }
    for (Field column : declared) {
      int position = fields.size();
      // An older, narrower file has its sequence where a newer column is.
      Optional<Type> type =
          SampleProfile.fit(
              column.type(),
              values(rows, position).filter(value -> !SampleProfile.isDmsSequence(value)).toList());
      if (type.isEmpty()) {
        doubts.add(
            "the values in the place of %s are not of the type %s"
                .formatted(column.name(), column.type().spelling()));
      }
      fields.add(new Field(column.name(), type.orElse(column.type())));
    }
    return doubts.isEmpty()
        ? withTrailing(fields, start, definition, declared)
        : new Columns(
            fields,
            false,
            false,
            List.of(
                "Its files %s not fit %s: %s. Correct 'columns', and remove its # signs."
                    .formatted(
                        definition.computed().isEmpty() ? "do" : "may",
                        definition,
                        doubts.get(0))));
  }

  private Columns withTrailing(
      List<Field> fields, int start, Definition definition, List<Field> declared) {
    int end = fields.size();
    String prefix = BeforePrefix.of(definition);
    boolean byHabit = width == end + 1 && endsWithUnseenSequence();
    int sequence = byHabit ? end : sequencePosition();
    List<Field> key =
        declared.stream()
            .filter(column -> Names.contains(definition.key(), column.name()))
            .toList();
    List<Field> before =
        Stream.of(key, declared)
            .filter(columns -> endsWithImageOf(columns, declared, start, sequence))
            .findFirst()
            .orElse(List.of());
    List<String> unknown = new ArrayList<>();
    for (int position = end; position < width - before.size(); position++) {
      fields.add(
          position == sequence
              ? added("change_seq", Scalar.STRING, declared)
              : added("field_" + (position + 1), Scalar.UNKNOWN, declared));
      if (position != sequence) {
        unknown.add(fields.get(position).name());
      }
    }
    (byHabit && conventions.oldKeys() ? key : before)
        .forEach(column -> fields.add(new Field(prefix + column.name(), column.type())));
    List<String> todo =
        unknown.isEmpty()
            ? List.of()
            : List.of(
                "%s does not explain %s. Rename: an old key is %sCOLUMN, and a log position also goes in 'sequence'."
                    .formatted(definition, String.join(", ", unknown), prefix));
    return new Columns(fields, true, before.equals(key) && !key.isEmpty(), todo);
  }

  /**
   * A new data column that was taken for an old key would delete rows. So a before-image must
   * follow a sequence, which new columns precede, or be seen to repeat its column.
   */
  private boolean endsWithImageOf(
      List<Field> columns, List<Field> declared, int start, int sequence) {
    int first = width - columns.size();
    if (columns.isEmpty() || first < start + declared.size() || first <= sequence) {
      return false;
    }
    Predicate<Row> empty =
        row -> IntStream.range(first, width).mapToObj(row::field).allMatch(SampleProfile::isNull);
    Predicate<Row> repeats =
        row ->
            IntStream.range(0, columns.size())
                .allMatch(
                    i ->
                        row.field(first + i)
                            .equals(row.field(start + declared.indexOf(columns.get(i)))));
    return loads.stream().allMatch(empty)
        && changes.stream().filter(row -> row.operation().equals(Operations.INSERT)).allMatch(empty)
        && ((sequence >= 0 && first == sequence + 1)
            || changes.stream().anyMatch(repeats.and(empty.negate())));
  }

  private Columns unnamed(String todo) {
    List<Field> fields = new ArrayList<>();
    int sequence = endsWithUnseenSequence() ? width - 1 : sequencePosition();
    for (int position = 0; position < width; position++) {
      String name = position == sequence ? "change_seq" : "field_" + (position + 1);
      fields.add(new Field(position == 0 && isStamped() ? "committed_at" : name, Scalar.UNKNOWN));
    }
    return new Columns(fields, false, false, List.of(todo));
  }

  private boolean endsWithUnseenSequence() {
    return changes.isEmpty()
        && !conventions.sequences().isEmpty()
        && values(loads, width - 1).allMatch(SampleProfile::isNull);
  }

  private boolean isStamped() {
    return !rows.isEmpty() && values(rows, 0).allMatch(SampleProfile::isDmsTime);
  }

  /** The last, since it moves on when the table gains a column; -1 if there is none. */
  private int sequencePosition() {
    return IntStream.range(0, width)
        .filter(position -> values(changes, position).anyMatch(SampleProfile::isDmsSequence))
        .filter(position -> values(loads, position).noneMatch(SampleProfile::isDmsSequence))
        .max()
        .orElse(-1);
  }

  private static Stream<String> values(List<Row> rows, int position) {
    return rows.stream().map(row -> row.field(position));
  }

  private static Field added(String name, Type type, List<Field> declared) {
    return Names.contains(Field.names(declared), name)
        ? added("dms_" + name, type, declared)
        : new Field(name, type);
  }
}

package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.ColumnSettings.OnConflict;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Adds and widens columns in a table's schema until it can hold a batch. */
final class SchemaEvolution {
  private final TableSettings settings;
  private final Renames renames;
  private final Schema before;

  /** The columns as they were, even where they are worked out anew. */
  private final Schema old;

  private final long firstNewInput;
  private final List<Column> columns = new ArrayList<>();
  private final Map<String, Integer> positions = new HashMap<>();
  private final Set<String> refusals = new LinkedHashSet<>();
  private boolean established;
  private Schema leastTypes = Schema.EMPTY;

  /** Carries on from a table's columns. */
  SchemaEvolution(Schema before, TableSettings settings) {
    this(before, before, 0, settings);
  }

  /** Starts without columns, for a table whose inputs before some id are logged again. */
  static SchemaEvolution anew(Schema old, long firstNewInput, TableSettings settings) {
    return new SchemaEvolution(new Schema(List.of(), old.renames()), old, firstNewInput, settings);
  }

  private SchemaEvolution(Schema before, Schema old, long firstNewInput, TableSettings settings) {
    this.settings = settings.asStored();
    this.before = before;
    this.old = old;
    this.firstNewInput = firstNewInput;
    this.renames = before.renames().plus(settings.columns().renames());
    this.established = !before.columns().isEmpty();
    before.columns().forEach(this::addRenamed);
    columns.replaceAll(this::widenedAsDeclared);
  }

  /** Has each of some columns begin with its type there, once a slice has it. */
  @CanIgnoreReturnValue
  SchemaEvolution atLeast(Schema types) {
    leastTypes = types;
    return this;
  }

  /** The schema so far. New types have no slots yet. */
  Schema current() {
    return new Schema(columns, renames);
  }

  /** Makes room for a slice's values, and returns the position of each one's column. */
  List<Integer> admit(List<IncomingColumn> values, Slice slice) {
    List<Integer> targets = new ArrayList<>();
    for (IncomingColumn value : values) {
      String name = renames.column(value.name());
      boolean needsRoom = !value.old() || settings.isKey(name);
      targets.add(
          needsRoom
              ? admit(name, renames.apply(name, value.type()), slice)
              : positions.getOrDefault(Names.fold(name), -1));
    }
    for (int i = 0; i < columns.size(); i++) {
      if (!targets.contains(i) && slice.form() != Slice.Form.SPARSE_EVENTS) {
        refuseIfStrict(slice, "lacks the column '" + columns.get(i).name() + "'");
      }
    }
    established = true;
    return targets;
  }

  /**
   * The schema with a changelog slot for each column's type.
   *
   * @param reserved names of the changelog's own columns
   */
  Schema finish(List<String> reserved, Catalog catalog, Remarks remarks) {
    if (columns.size() > Schema.MAX_COLUMNS) {
      refusals.add(
          "The table would have %d columns; the limit is %d."
              .formatted(columns.size(), Schema.MAX_COLUMNS));
    }
    if (!refusals.isEmpty()) {
      throw VarveException.failed("%s", String.join(" ", refusals));
    }
    Set<String> taken = new HashSet<>();
    Stream.concat(reserved.stream(), Field.names(before.slots()).stream())
        .forEach(name -> taken.add(Names.fold(name)));
    Schema after =
        new Schema(
            columns.stream().map(column -> withSlot(column, taken, catalog)).toList(), renames);
    if (!old.columns().isEmpty()) {
      SchemaChanges.describe(old, after, remarks);
    }
    return after;
  }

  private int admit(String name, Type type, Slice slice) {
    String where = slice.where();
    Integer position = positions.get(Names.fold(name));
    if (position == null) {
      refuseIfStrict(slice, "adds the column '" + name + "'");
      // Rows that are logged again name the column as they did, in their before-images.
      List<String> formerNames =
          old.columns().stream()
              .filter(was -> Names.same(renames.column(was.name()), name))
              .flatMap(was -> was.allNames().stream())
              .filter(was -> !was.equals(name))
              .distinct()
              .toList();
      Type least = leastTypes.column(name).map(Column::type).orElse(Scalar.UNKNOWN);
      return add(new Column(name, Widening.orText(least, type), List.of(), formerNames));
    }
    Column column = columns.get(position);
    Type wider = Widening.orText(column.type(), type);
    if (wider.equals(column.type())) {
      return position;
    }
    if (Widening.conflict(column.type(), type)) {
      OnConflict policy = requireNonNullElse(settings.columns().onConflict(), OnConflict.TEXT);
      // Events have been split value by value already.
      if (policy == OnConflict.SPLIT
          && !settings.isKey(name)
          && !slice.layout().equals(RawLayout.EVENT)) {
        return admit(Siblings.name(column.name(), type.kind()), type, slice);
      }
      if (policy == OnConflict.STOP && isNew(slice)) {
        refusals.add(
            "%s has values of type %s in the column '%s', which is %s. Mend the file, or set on_type_conflict to text or split."
                .formatted(where, type.spelling(), name, column.type().spelling()));
      }
    }
    if (column.type() != Scalar.UNKNOWN) {
      refuseIfStrict(
          slice,
          "changes the column '%s' from %s to %s"
              .formatted(name, column.type().spelling(), wider.spelling()));
    }
    columns.set(position, new Column(column.name(), wider, column.slots(), column.formerNames()));
    return position;
  }

  private void refuseIfStrict(Slice slice, String change) {
    if (established && isNew(slice) && settings.columns().strict()) {
      refusals.add(
          "%s %s, and 'schema' is strict. Mend the file, or run once with 'schema: evolve'."
              .formatted(slice.where(), change));
    }
  }

  private boolean isNew(Slice slice) {
    return slice.inputs().get(0).id() >= firstNewInput;
  }

  private Column widenedAsDeclared(Column column) {
    return settings
        .columns()
        .typeOf(column.name())
        .map(type -> renames.apply(column.name(), type))
        .filter(type -> Widening.isWithin(column.type(), type))
        .map(
            type ->
                new Column(
                    column.name(),
                    Widening.orText(column.type(), type),
                    column.slots(),
                    column.formerNames()))
        .orElse(column);
  }

  /** If data came under the new name before the rename was declared, the two columns join. */
  private void addRenamed(Column column) {
    String name = renames.column(column.name());
    Integer position = positions.get(Names.fold(name));
    Column other =
        position == null
            ? new Column(name, Scalar.UNKNOWN, List.of(), List.of())
            : columns.get(position);
    Column joined =
        new Column(
            name,
            Widening.orText(other.type(), renames.apply(name, column.type())),
            Stream.concat(other.slots().stream(), column.slots().stream()).toList(),
            Stream.concat(other.allNames().stream(), column.allNames().stream())
                .filter(n -> !n.equals(name))
                .distinct()
                .toList());
    if (position == null) {
      add(joined);
    } else {
      columns.set(position, joined);
    }
  }

  @CanIgnoreReturnValue
  private int add(Column column) {
    positions.put(Names.fold(column.name()), columns.size());
    columns.add(column);
    return columns.size() - 1;
  }

  private static Column withSlot(Column column, Set<String> taken, Catalog catalog) {
    if (column.type() == Scalar.UNKNOWN) {
      return column;
    }
    List<Field> slots = new ArrayList<>(column.slots());
    Field last = column.currentSlot().orElse(null);
    BiPredicate<Type, Type> inPlace =
        (from, to) -> Widening.keepsSpelling(from, to) && catalog.widensInPlace(from, to);
    boolean renamed = !column.formerNames().isEmpty() && !taken.contains(Names.fold(column.name()));
    if (last != null && !renamed && Widening.extendsTo(last.type(), column.type(), inPlace)) {
      slots.set(slots.size() - 1, new Field(last.name(), column.type()));
    } else {
      String name =
          taken.contains(Names.fold(column.name()))
              ? Siblings.name(column.name(), column.type().kind())
              : column.name();
      String free = name;
      for (int n = 2; !taken.add(Names.fold(free)); n++) {
        free = name + "_" + n;
      }
      slots.add(new Field(free, column.type()));
    }
    return new Column(column.name(), column.type(), slots, column.formerNames());
  }
}

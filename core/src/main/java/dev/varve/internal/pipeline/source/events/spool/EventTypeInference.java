package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.TypeParser;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.ColumnSettings;
import dev.varve.internal.config.ColumnSettings.OnConflict;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Infers the fields and types that can hold some events' values, from the {@link ValueKinds} seen
 * in them.
 */
final class EventTypeInference {
  /** A struct with more distinct member names than this has data for names, and becomes JSON. */
  static final int MAX_MEMBERS = 200;

  /** As many as fit in 1 GB. The limit decides types, so it must not follow the memory. */
  static final int MAX_NESTED_FIELDS = 1000;

  /** They share a sibling. They are two kinds since a double holds only the first. */
  private static final Set<String> INTEGERS = Set.of(Scalar.INT.kind(), Scalar.LONG.kind());

  /** A field of the result. It takes the values of some kinds from a source field. */
  record Target(
      Field field, String source, Set<String> kinds, @Nullable Members members, boolean declared) {
    Target(Field field, String source, Set<String> kinds, @Nullable Members members) {
      this(field, source, kinds, members, false);
    }

    /** A declared field keeps even a struct without values, which is NULL in any other. */
    @Nullable Object take(@Nullable Object value) {
      return declared && value instanceof Map ? Values.text(value) : value;
    }
  }

  /** The fields of a row, a struct, or the structs within a list, by their source's folded name. */
  record Members(List<Target> targets, Map<String, List<Target>> bySource) {
    Members(List<Target> targets) {
      this(targets, targets.stream().collect(groupingBy(Target::source)));
    }

    /** The field that takes a member's value; null if there is nothing to take. */
    @Nullable Target targetOf(String name, @Nullable Object value) {
      List<Target> family = family(name);
      int chosen = choose(family, value);
      return chosen < 0 ? null : family.get(chosen);
    }

    /** A member's field, and then its siblings. */
    List<Target> family(String name) {
      List<Target> family = bySource.get(name);
      return family != null
          ? family
          : bySource.getOrDefault(Names.fold(ValueKinds.columnName(name)), List.of());
    }

    /** The position of the one that takes a value; -1 if there is nothing to take. */
    static int choose(List<Target> family, @Nullable Object value) {
      if (value == null || Values.UNAVAILABLE.equals(value)) {
        return -1;
      }
      int chosen = family.size() - 1;
      while (chosen > 0 && !family.get(chosen).kinds().contains(ValueKinds.kindOf(value))) {
        chosen--;
      }
      return chosen;
    }

    List<Field> fields() {
      return targets.stream().map(Target::field).toList();
    }
  }

  private record Shaped(Type type, @Nullable Members members) {}

  private final ColumnSettings settings;
  private final OnConflict policy;
  private final Consumer<String> notes;

  EventTypeInference(ColumnSettings settings, OnConflict policy, Consumer<String> notes) {
    this.settings = settings;
    this.policy = policy;
    this.notes = notes;
  }

  /**
   * The columns for some rows. One that would take the table past its limit of nested fields is
   * text. Those that add the fewest go first, and one that adds none always stays as it is.
   */
  Members columns(ValueKinds rows, List<Field> known) {
    List<Target> targets = members(rows, known, "", 0).targets();
    Map<String, Type> types =
        known.stream().collect(toMap(field -> Names.fold(field.name()), Field::type, (a, b) -> a));
    IdentityHashMap<Target, Integer> added = new IdentityHashMap<>();
    for (Target target : targets) {
      Type before = types.getOrDefault(Names.fold(target.field().name()), Scalar.UNKNOWN);
      added.put(
          target,
          nestedFields(Widening.orText(before, target.field().type())) - nestedFields(before));
    }
    int total = types.values().stream().mapToInt(EventTypeInference::nestedFields).sum();
    IdentityHashMap<Target, Target> asText = new IdentityHashMap<>();
    for (Target target :
        targets.stream().sorted(comparing(one -> requireNonNull(added.get(one)))).toList()) {
      int more = requireNonNull(added.get(target));
      if (more > 0 && total + more > MAX_NESTED_FIELDS) {
        noteTooManyNestedFields();
        Field text = new Field(target.field().name(), Scalar.STRING);
        asText.put(target, new Target(text, target.source(), target.kinds(), null));
      } else {
        total += more;
      }
    }
    return new Members(
        targets.stream().map(target -> asText.getOrDefault(target, target)).toList());
  }

  private static int nestedFields(Type type) {
    if (type instanceof Type.Struct struct) {
      return struct.fields().stream().mapToInt(field -> 1 + nestedFields(field.type())).sum();
    }
    if (type instanceof Type.MapOf map) {
      return nestedFields(map.value());
    }
    return type instanceof Type.ListOf list ? nestedFields(list.element()) : 0;
  }

  private void noteTooManyNestedFields() {
    notes.accept(
        "The table would have more than %d nested fields, so some columns are kept as JSON text."
            .formatted(MAX_NESTED_FIELDS));
  }

  /**
   * @param known the fields that the table has at this level, which keep their types
   */
  private Members members(ValueKinds parent, List<Field> known, String path, int depth) {
    Map<String, Field> byName =
        known.stream()
            .collect(toMap(field -> Names.fold(field.name()), field -> field, (a, b) -> a));
    List<Target> targets = new ArrayList<>();
    Set<String> names =
        parent.members().stream()
            .map(member -> Names.fold(member.name()))
            .collect(Collectors.toCollection(HashSet::new));
    for (ValueKinds member : parent.members()) {
      List<Target> own =
          targets(
              member,
              byName,
              path.isEmpty() ? member.name() : path + "." + member.name(),
              depth,
              names);
      own.stream()
          .filter(target -> depth == 0 || target.field().type() != Scalar.UNKNOWN)
          .forEach(targets::add);
    }
    return new Members(targets);
  }

  /**
   * The first target keeps the field's name, and takes the kind that came first. Any others are its
   * siblings.
   */
  private List<Target> targets(
      ValueKinds valueKinds, Map<String, Field> known, String path, int depth, Set<String> names) {
    String source = Names.fold(valueKinds.name());
    Type existing = Optional.ofNullable(known.get(source)).map(Field::type).orElse(Scalar.UNKNOWN);
    if (settings.typeOf(path).filter(type -> depth == 0 || type == Scalar.STRING).isPresent()) {
      return List.of(
          new Target(new Field(valueKinds.name(), Scalar.STRING), source, Set.of(), null, true));
    }
    Shaped main = new Shaped(valueKinds.typeFromSchema().orElse(Scalar.UNKNOWN), null);
    Map<String, Target> siblings = new LinkedHashMap<>();
    for (String kind : valueKinds.kinds()) {
      Shaped own = shape(valueKinds, kind, existing, path, depth);
      Type held = Widening.orText(existing, main.type());
      // Text that is already there takes nested values as JSON.
      boolean odd =
          conflicts(held, own.type())
              && !((held == Scalar.STRING || own.type() == Scalar.STRING)
                  && (kind.equals("struct") || kind.equals("list")));
      String sibling =
          Siblings.name(valueKinds.name(), INTEGERS.contains(kind) ? Scalar.LONG.kind() : kind);
      if (odd && siblings.containsKey(sibling)) {
        siblings.put(sibling, new Target(new Field(sibling, Scalar.LONG), source, INTEGERS, null));
      } else if (odd && policy == OnConflict.SPLIT && names.add(Names.fold(sibling))) {
        Type theirs =
            Optional.ofNullable(known.get(Names.fold(sibling)))
                .map(Field::type)
                .orElse(Scalar.UNKNOWN);
        Shaped split = shape(valueKinds, kind, theirs, path, depth);
        siblings.put(
            sibling,
            new Target(new Field(sibling, split.type()), source, Set.of(kind), split.members()));
      } else if (odd && policy == OnConflict.STOP) {
        throw VarveException.failed(
            "The field '%s' has values of type %s, but is %s. Declare its type, or set"
                + " on_type_conflict to text or split.",
            path, own.type().spelling(), held.spelling());
      } else {
        main =
            new Shaped(
                Widening.orText(main.type(), own.type()),
                own.members() == null ? main.members() : own.members());
      }
    }
    // Values go straight into a column that is text already, so that they keep their spelling.
    Type type = existing == Scalar.STRING ? Scalar.STRING : main.type();
    return Stream.concat(
            Stream.of(
                new Target(new Field(valueKinds.name(), type), source, Set.of(), main.members())),
            siblings.values().stream())
        .toList();
  }

  /** Two structs, or two lists, settle their differences inside. */
  private static boolean conflicts(Type one, Type other) {
    return !(one.isNested() && one.kind().equals(other.kind())) && Widening.conflict(one, other);
  }

  private Shaped shape(ValueKinds valueKinds, String kind, Type existing, String path, int depth) {
    if (!kind.equals("struct") && !kind.equals("list")) {
      return new Shaped(valueKinds.flatType(kind), null);
    }
    if (depth >= TypeParser.MAX_DEPTH - 1) {
      return new Shaped(Scalar.STRING, null);
    }
    if (kind.equals("list")) {
      Type knownElement = existing instanceof Type.ListOf list ? list.element() : Scalar.UNKNOWN;
      Shaped element =
          new Shaped(knownElement == Scalar.STRING ? Scalar.STRING : Scalar.UNKNOWN, null);
      for (String inner : valueKinds.element().kinds()) {
        Shaped own = shape(valueKinds.element(), inner, knownElement, path, depth + 1);
        element =
            new Shaped(
                Widening.orText(element.type(), own.type()),
                own.members() == null ? element.members() : own.members());
      }
      return new Shaped(new Type.ListOf(element.type()), element.members());
    }
    List<Field> known = existing instanceof Type.Struct struct ? struct.fields() : List.of();
    long distinct =
        Stream.concat(
                Field.names(known).stream(), valueKinds.members().stream().map(ValueKinds::name))
            .map(Names::fold)
            .distinct()
            .count();
    if (distinct > MAX_MEMBERS) {
      notes.accept(
          "The field '%s' has more than %d distinct member names, so it is kept as JSON text."
              .formatted(path, MAX_MEMBERS));
      return new Shaped(Scalar.STRING, null);
    }
    if (valueKinds.hasUncountedMembers()) {
      noteTooManyNestedFields();
      return new Shaped(Scalar.STRING, null);
    }
    Members members = members(valueKinds, known, path, depth + 1);
    return new Shaped(new Type.Struct(members.fields()), members);
  }
}

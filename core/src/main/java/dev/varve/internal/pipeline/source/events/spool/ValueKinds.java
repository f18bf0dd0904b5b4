package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import dev.varve.internal.state.ledger.InputField;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What kinds of value one field has held in some events. */
final class ValueKinds {
  /** Names that are data could fill the heap with counts. */
  private static final long MOST_NESTED_FIELDS = 20L * EventTypeInference.MAX_NESTED_FIELDS;

  private final Set<String> kinds = new LinkedHashSet<>();
  private final Map<String, Type> flatTypes = new HashMap<>();
  private final Map<String, ValueKinds> members = new LinkedHashMap<>();
  private final String name;
  private final ValueKinds rows;
  private int nestedFields;
  private boolean hasUncountedMembers;
  private @Nullable ValueKinds element;
  private @Nullable Type declaredBySchema;
  private boolean mixesSpellings;

  /** Nearly every value has a type that can change nothing any more. */
  private final List<Type> settled = new ArrayList<>();

  /** For the rows themselves, whose members are the columns. */
  ValueKinds() {
    this.name = "";
    this.rows = this;
  }

  private ValueKinds(String name, ValueKinds rows) {
    this.name = name;
    this.rows = rows;
  }

  /** The word for a value's kind. */
  static String kindOf(Object value) {
    if (value instanceof Map) {
      return "struct";
    }
    return value instanceof List ? "list" : Values.typeOf(value).kind();
  }

  /** A document's struct without values is NULL, since a table's struct needs a field. */
  static boolean isNothing(@Nullable Object value) {
    return value == null
        || Values.UNAVAILABLE.equals(value)
        || (value instanceof Map<?, ?> map
            && map.values().stream().allMatch(ValueKinds::isNothing));
  }

  /** No table can have a field without a name. */
  static String columnName(String field) {
    return field.isEmpty() ? "_" : field;
  }

  ValueKinds member(String field) {
    ValueKinds known = members.get(field);
    return known != null
        ? known
        : members.computeIfAbsent(
            Names.fold(columnName(field)), folded -> new ValueKinds(columnName(field), rows));
  }

  void add(@Nullable Object value) {
    if (value == null || isSettled(Values.flatTypeOf(value)) || isNothing(value)) {
      return;
    }
    String kind = kindOf(value);
    kinds.add(kind);
    if (value instanceof Map) {
      Values.asMap(value).forEach(this::addMember);
    } else if (value instanceof List) {
      Values.asList(value).forEach(element()::add);
    } else {
      Type type = Values.typeOf(value);
      Type before = flatTypes.get(kind);
      if (!type.equals(before)) {
        mixesSpellings |=
            before != null
                && !Widening.keepsSpelling(before, type)
                && !Widening.keepsSpelling(type, before);
        flatTypes.put(kind, before == null ? type : Widening.orText(before, type));
      }
      if (!flatType(kind).equals(before)) {
        settled.clear();
      }
      settled.add(type);
    }
  }

  void add(PlainRow row, int position) {
    if (!isSettled(row.plainTypeAt(position))) {
      add(row.valueAt(position));
    }
  }

  private boolean isSettled(@Nullable Type flat) {
    return flat != null && settled.contains(flat);
  }

  private void addMember(String field, @Nullable Object value) {
    if (members.size() > EventTypeInference.MAX_MEMBERS || hasUncountedMembers) {
      return;
    }
    int before = members.size();
    ValueKinds member = member(field);
    hasUncountedMembers = members.size() > before && ++rows.nestedFields > MOST_NESTED_FIELDS;
    member.add(value);
  }

  /** Whether counting has stopped, because the events have too many nested names in all. */
  boolean hasUncountedMembers() {
    return hasUncountedMembers;
  }

  /** Counts a value whose schema gives its type, without looking into it. */
  void addTyped(Type type) {
    if (!type.equals(declaredBySchema)) {
      mixesSpellings |= declaredBySchema != null;
      declaredBySchema = declaredBySchema == null ? type : Widening.orText(declaredBySchema, type);
    }
  }

  String name() {
    return name;
  }

  /** In the order in which they first came, which is the same wherever the events are cut. */
  Set<String> kinds() {
    return kinds;
  }

  Type flatType(String kind) {
    return requireNonNull(flatTypes.get(kind));
  }

  Optional<Type> typeFromSchema() {
    return Optional.ofNullable(declaredBySchema);
  }

  /** What the values were, for a field that is to hold them as text. */
  InputField beforeText() {
    List<Type> types = new ArrayList<>(flatTypes.values());
    typeFromSchema().ifPresent(types::add);
    Type type = types.stream().reduce(Scalar.UNKNOWN, Widening::orText);
    boolean flat = flatTypes.size() == kinds.size() && !type.isNested() && type != Scalar.BINARY;
    if (!flat || (type == Scalar.STRING && types.stream().anyMatch(own -> own != Scalar.STRING))) {
      return new InputField(name, Scalar.STRING, InputField.Form.MIXED);
    }
    return new InputField(
        name,
        type,
        type == Scalar.STRING || type == Scalar.UNKNOWN
            ? InputField.Form.TYPED
            : InputField.Form.SPELT);
  }

  /** Whether one type will hold values that were spelt for several, as 1 and 1.50 are. */
  boolean mixesSpellings() {
    return mixesSpellings || kinds.size() > 1;
  }

  Collection<ValueKinds> members() {
    return members.values();
  }

  ValueKinds element() {
    if (element == null) {
      element = new ValueKinds("", rows);
    }
    return element;
  }
}

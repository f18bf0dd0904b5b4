package dev.varve.internal.pipeline.source.events.spool;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The names that a table's documents have had at one place, and whether arrays have been there. The
 * table's types and a document's values tell the same, so it does not matter where a batch ends.
 */
final class KnownFields {
  private final String name;
  private final Map<String, KnownFields> members = new HashMap<>();
  private @Nullable KnownFields element;
  private boolean hasDottedMember;

  private KnownFields(String name) {
    this.name = name;
  }

  static KnownFields of(List<Field> columns) {
    KnownFields row = new KnownFields("");
    row.addType(new Type.Struct(columns));
    return row;
  }

  /** As it was first written. */
  String name() {
    return name;
  }

  boolean hasDottedMember() {
    return hasDottedMember;
  }

  boolean isArray() {
    return element != null;
  }

  /** In any letter case. */
  @Nullable KnownFields member(String field) {
    return members.get(Names.fold(field));
  }

  /** What one name or index of a path leads to. */
  @Nullable KnownFields below(String segment) {
    KnownFields member = member(segment);
    return member == null && Patch.isIndex(segment) ? element : member;
  }

  /** Unlike a struct's member, a column is there even if it has had no value. */
  void addColumn(String column, @Nullable Object value) {
    addMember(column).addValue(value);
  }

  private void addValue(@Nullable Object value) {
    if (value instanceof Map) {
      Values.asMap(value)
          .forEach(
              (field, member) -> {
                if (!ValueKinds.isNothing(member)) {
                  addMember(field).addValue(member);
                }
              });
    } else if (value instanceof List) {
      Values.asList(value).forEach(addElement()::addValue);
    }
  }

  private void addType(Type type) {
    if (type instanceof Type.Struct struct) {
      struct
          .fields()
          .forEach(field -> addMember(Siblings.stemOf(field.name())).addType(field.type()));
    } else if (type instanceof Type.ListOf list) {
      addElement().addType(list.element());
    }
  }

  private KnownFields addMember(String field) {
    hasDottedMember |= field.contains(".");
    return members.computeIfAbsent(Names.fold(field), folded -> new KnownFields(field));
  }

  private KnownFields addElement() {
    if (element == null) {
      element = new KnownFields("");
    }
    return element;
  }
}

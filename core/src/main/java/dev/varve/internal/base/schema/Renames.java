package dev.varve.internal.base.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Declared renames, from old name to new. Nested fields have dotted names. */
public record Renames(@JsonValue Map<String, String> names) implements Serializable {
  public static final Renames NONE = new Renames(Map.of());

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Renames {
    Map<String, String> folded = new TreeMap<>();
    names.forEach((old, current) -> folded.put(Names.fold(old), current));
    names = Collections.unmodifiableMap(folded);
  }

  /** A rename holds for good, since old files and old changelog rows keep the old name. */
  public Renames plus(Renames later) {
    Map<String, String> all = new TreeMap<>(names);
    all.putAll(later.names);
    return new Renames(all);
  }

  /** Today's name for a column. */
  public String column(String name) {
    String current = name;
    for (int step = 0; step < names.size(); step++) {
      current = names.getOrDefault(Names.fold(current), current);
    }
    return current;
  }

  /** Whether a field has a column's values, under any of its names or as a sibling. */
  public boolean isOf(String column, String field) {
    return Siblings.isFamily(column(column), column(field));
  }

  /** Today's name for a member of the struct at a path. */
  public String member(String path, String name) {
    String prefix = path + ".";
    String current = column(prefix + name);
    boolean dotted = Names.fold(current).startsWith(Names.fold(prefix));
    return dotted ? current.substring(prefix.length()) : current;
  }

  /** A column's type with its nested fields under today's names. */
  public Type apply(String path, Type type) {
    if (type instanceof Type.Struct struct) {
      Type merged = new Type.Struct(List.of());
      for (Field field : struct.fields()) {
        String name = member(path, field.name());
        Field renamed = new Field(name, apply(path + "." + name, field.type()));
        merged = Widening.orText(merged, new Type.Struct(List.of(renamed)));
      }
      return merged;
    }
    if (type instanceof Type.ListOf list) {
      return new Type.ListOf(apply(path, list.element()));
    }
    return type instanceof Type.MapOf map
        ? new Type.MapOf(map.key(), apply(path, map.value()))
        : type;
  }
}

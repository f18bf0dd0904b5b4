package dev.varve.internal.base.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;

/** A column, or a member of a struct. Every field may hold NULL. */
public record Field(@JsonProperty("name") String name, @JsonProperty("type") Type type)
    implements Serializable {
  public static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::name).toList();
  }

  public Field stored() {
    return new Field(name, type.stored());
  }
}

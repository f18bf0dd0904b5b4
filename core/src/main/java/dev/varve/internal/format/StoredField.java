package dev.varve.internal.format;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * A field, and how Parquet files name it.
 *
 * @param children a struct's members, a list's element, or a map's key and value
 * @param nameInFiles for a format whose files need not have ids; otherwise null
 * @param initialDefault as text, its value in files that lack it
 */
public record StoredField(
    @JsonProperty("id") int id,
    @JsonProperty("name") String name,
    @JsonProperty("type") Type type,
    @JsonProperty("children") List<StoredField> children,
    @JsonProperty("name_in_files") @Nullable String nameInFiles,
    @JsonIgnore @Nullable String initialDefault)
    implements Serializable {
  public StoredField {
    children = List.copyOf(children);
  }

  /** One that is NULL in files that lack it. */
  public StoredField(
      int id, String name, Type type, List<StoredField> children, @Nullable String nameInFiles) {
    this(id, name, type, children, nameInFiles, null);
  }

  /** One that is found by its id. */
  public StoredField(int id, String name, Type type, List<StoredField> children) {
    this(id, name, type, children, null);
  }

  public boolean isStoredAs(SchemaElement column) {
    return nameInFiles == null
        ? column.isSetField_id() && column.getField_id() == id
        : column.getName().equals(nameInFiles);
  }

  public static Optional<StoredField> find(List<StoredField> fields, String name) {
    return fields.stream().filter(field -> Names.same(field.name(), name)).findFirst();
  }
}

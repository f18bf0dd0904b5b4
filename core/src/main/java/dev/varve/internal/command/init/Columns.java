package dev.varve.internal.command.init;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.command.init.definitions.Definition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's fields after the operation flag, in file order.
 *
 * @param declare whether the settings can state them; else they are only shown
 * @param oldKeys whether before-images were found in a file without a header
 */
record Columns(List<Field> fields, boolean declare, boolean oldKeys, List<String> todo) {
  List<String> names() {
    return Field.names(fields);
  }

  /**
   * Declares a key that is written 7.0000000000 as a number, since it would be inferred as text.
   */
  Columns withNumericKey(List<String> key, List<Sample> samples) {
    List<Field> typed =
        fields.stream()
            .map(
                field -> {
                  List<String> values = Sample.values(samples, field.name());
                  return field.type() == Type.Scalar.UNKNOWN
                          && Names.contains(key, field.name())
                          && !values.isEmpty()
                          && values.stream().allMatch(SampleProfile::isPadded)
                      ? new Field(field.name(), Definition.WHOLE_NUMBER)
                      : field;
                })
            .toList();
    boolean named = samples.stream().allMatch(sample -> sample.form() == Sample.Form.CSV);
    return new Columns(typed, declare || (named && !typed.equals(fields)), oldKeys, todo);
  }

  /** Files that name their columns need them declared only for types that CSV cannot show. */
  static Columns named(List<Sample> samples, @Nullable Definition definition) {
    Map<String, Field> fields = new LinkedHashMap<>();
    boolean text = samples.stream().allMatch(sample -> sample.form() == Sample.Form.CSV);
    for (Sample sample : samples) {
      for (String name : sample.names()) {
        if (!name.isEmpty() && !fields.containsKey(Names.fold(name))) {
          Type type =
              Optional.ofNullable(text ? definition : null)
                  .flatMap(table -> table.column(name))
                  .flatMap(column -> SampleProfile.fit(column.type(), Sample.values(samples, name)))
                  .orElse(Type.Scalar.UNKNOWN);
          fields.put(Names.fold(name), new Field(name, type));
        }
      }
    }
    boolean typed = fields.values().stream().anyMatch(field -> field.type() != Type.Scalar.UNKNOWN);
    return new Columns(List.copyOf(fields.values()), typed, false, List.of());
  }
}

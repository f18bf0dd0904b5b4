package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What an input's rows looked like. With the changelog's values it gives them back as they came, so
 * that columns, types and times can be worked out again without the source.
 *
 * @param fields the data, time and sequence fields, in the input's order
 * @param stamps how to read {@code _changed_at} in rows that do not keep their stamp's text
 * @param delimiter that of a CSV file, which bears on decimal commas; else empty
 * @param sparse whether each row has only some of the fields, as with events
 * @param guessed whether the fields were taken from the table's columns, as format 1 recorded none
 * @param unstamped whether it has the time field, and some row left that empty
 * @param schemaless whether it had events without a schema, whose values declared types decode
 * @param headerless null unless all its rows were named in one way by the settings
 */
public record InputFields(
    @JsonProperty("fields") List<InputField> fields,
    @JsonProperty("stamps") Stamps stamps,
    @JsonProperty("delimiter") String delimiter,
    @JsonProperty("sparse") boolean sparse,
    @JsonProperty("guessed") boolean guessed,
    @JsonProperty("unstamped") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean unstamped,
    @JsonProperty("schemaless") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean schemaless,
    @JsonProperty("headerless") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Headerless headerless)
    implements Serializable {
  public static final InputFields NONE =
      new InputFields(List.of(), Stamps.INSTANTS, "", false, false, false, false);

  public InputFields {
    fields = List.copyOf(fields);
  }

  public InputFields(
      List<InputField> fields,
      Stamps stamps,
      String delimiter,
      boolean sparse,
      boolean guessed,
      boolean unstamped,
      boolean schemaless) {
    this(fields, stamps, delimiter, sparse, guessed, unstamped, schemaless, null);
  }

  /** What the time field held. */
  public enum Stamps {
    /** Times as the clocks of {@code time_zone} show them. */
    @JsonProperty("LOCAL")
    LOCAL,
    /** Instants, which no setting changes. */
    @JsonProperty("INSTANTS")
    INSTANTS,
    /** Either: format 1 did not record which. */
    @JsonProperty("UNKNOWN")
    UNKNOWN
  }

  public Optional<InputField> field(String name) {
    return fields.stream().filter(field -> Names.same(field.name(), name)).findFirst();
  }

  public List<String> names() {
    return fields.stream().map(InputField::name).toList();
  }

  public InputFields with(List<InputField> others) {
    return new InputFields(
        others, stamps, delimiter, sparse, guessed, unstamped, schemaless, headerless);
  }

  public InputFields with(Stamps others, boolean someLack) {
    return new InputFields(
        fields, others, delimiter, sparse, guessed, someLack, schemaless, headerless);
  }

  public InputFields with(@Nullable Headerless other) {
    return new InputFields(
        fields, stamps, delimiter, sparse, guessed, unstamped, schemaless, other);
  }

  /** The name that a field has if the file's fields are given other names, place by place. */
  public String nameUnder(@Nullable Headerless other, String name) {
    int place = headerless == null ? -1 : Names.indexOf(headerless.names(), name);
    return other == null || place < 0 ? name : other.names().get(place);
  }

  /** The same fields under those other names. */
  public InputFields under(@Nullable Headerless other) {
    return other == null
        ? this
        : with(fields.stream()
                .map(
                    field ->
                        new InputField(nameUnder(other, field.name()), field.type(), field.form()))
                .toList())
            .with(other);
  }

  /** What the rows of both looked like together. */
  public InputFields plus(InputFields other) {
    if (fields.isEmpty()) {
      return other;
    }
    Map<String, InputField> all = byName();
    other.byName().forEach((name, field) -> all.merge(name, field, InputField::plus));
    return new InputFields(
        List.copyOf(all.values()),
        stamps,
        delimiter,
        sparse || other.sparse,
        guessed || other.guessed,
        unstamped || other.unstamped,
        schemaless || other.schemaless,
        Objects.equals(headerless, other.headerless) ? headerless : null);
  }

  /** Whether the rows of both can be read as one input, and give the same columns. */
  public boolean agreesWith(InputFields other) {
    if (!sparse
        || !other.sparse
        || stamps != other.stamps
        || guessed != other.guessed
        || schemaless != other.schemaless) {
      return equals(other);
    }
    Map<String, InputField> own = byName();
    return other.fields.stream()
        .allMatch(field -> own.getOrDefault(Names.fold(field.name()), field).agreesWith(field));
  }

  private Map<String, InputField> byName() {
    Map<String, InputField> all = new LinkedHashMap<>();
    fields.forEach(field -> all.put(Names.fold(field.name()), field));
    return all;
  }
}

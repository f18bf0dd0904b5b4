package dev.varve.internal.state.changelog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What stricter privacy settings than today's have done to some old inputs. Without it, a setting
 * that is put back would act on their rows twice, or read a column that they have lost.
 *
 * @param include the {@code include_columns} of that time
 * @param withheld names and patterns of other columns whose values those inputs lack
 * @param compute the SQL that made some of their columns, which today's settings do not compute
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record EarlierPrivacy(
    @JsonProperty("first_input") long firstInput,
    @JsonProperty("last_input") long lastInput,
    @JsonProperty("include") @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> include,
    @JsonProperty("withheld") @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> withheld,
    @JsonProperty("compute") @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, String> compute)
    implements Serializable {

  public boolean covers(long input) {
    return firstInput <= input && input <= lastInput;
  }

  /** Whether it says nothing. */
  public boolean isEmpty() {
    return lastInput < firstInput || (include.isEmpty() && withheld.isEmpty() && compute.isEmpty());
  }

  /** The rule by which the inputs lost columns. */
  public FieldRule rule(Renames renames) {
    return FieldRule.ofRow(
        new PrivacySettings(include, withheld, List.of(), Map.of(), null), renames);
  }

  /** Without the computed columns that pass a test. */
  public EarlierPrivacy withoutComputed(Predicate<String> column) {
    Map<String, String> rest = new LinkedHashMap<>(compute);
    rest.keySet().removeIf(column);
    return new EarlierPrivacy(firstInput, lastInput, include, withheld, rest);
  }

  /** For inputs whose ids have grown. */
  public EarlierPrivacy shifted(long shift) {
    return new EarlierPrivacy(firstInput + shift, lastInput + shift, include, withheld, compute);
  }
}

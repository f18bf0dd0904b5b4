package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Works out what the ledger records of old inputs' fields once privacy settings have acted. */
final class ProtectedLedgerFields {
  private ProtectedLedgerFields() {}

  /**
   * @param recorded by id, as they are
   * @param steps for the logged rows of those inputs
   */
  static Map<Long, InputFields> of(
      Map<Long, InputFields> recorded,
      List<OldRowProtector.Step> steps,
      OldRowProtector protector) {
    Map<Long, InputFields> all = new HashMap<>();
    // Pieces of one slice have the same fields, and many inputs do.
    Map<List<InputFields>, InputFields> known = new HashMap<>();
    for (OldRowProtector.Step step : steps) {
      InputFields given = requireNonNull(step.given().layout().fields());
      InputFields made = requireNonNull(step.made().layout().fields());
      for (Input input : step.given().inputs()) {
        InputFields own = requireNonNull(recorded.get(input.id()));
        InputFields after =
            known.computeIfAbsent(
                List.of(own, given, made), same -> after(own, given, made, protector));
        all.merge(input.id(), after, (one, other) -> one.equals(other) ? one : one.plus(other));
      }
    }
    recorded.forEach(all::putIfAbsent);
    return all;
  }

  /** A slice may have more fields than one of its inputs, or fewer, and in other forms. */
  private static InputFields after(
      InputFields own, InputFields given, InputFields made, OldRowProtector protector) {
    List<InputField> fields = new ArrayList<>();
    for (InputField field : own.fields()) {
      Optional<InputField> then = given.field(field.name());
      Optional<InputField> now = made.field(field.name());
      boolean untouched =
          then.equals(now) && !field.type().isNested() && !protector.mayRetype(field.name());
      (untouched ? Optional.of(field) : now).ifPresent(fields::add);
    }
    made.fields().stream()
        .filter(field -> given.field(field.name()).isEmpty())
        .forEach(fields::add);
    return own.with(fields);
  }
}

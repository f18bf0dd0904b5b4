package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Replayed;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputFields.Stamps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Works out what the ledger records of each input's fields. */
final class RecordedFields {
  private RecordedFields() {}

  /** By the id of each input that a batch logs, also of one that has no rows. */
  static Map<Long, InputFields> of(Delivery delivery, List<CheckedSlice> slices, InputTimes times) {
    Replayed replayed = delivery.replayed();
    Map<Long, InputFields> old = replayed == null ? Map.of() : replayed.fields();
    Map<Long, InputFields> all = new HashMap<>(old);
    for (CheckedSlice checked : slices) {
      Slice slice = checked.slice();
      InputFields own =
          Optional.ofNullable(slice.layout().fields())
              .orElseGet(
                  () ->
                      checked.fields(
                          delivery.rows().schemaless()
                              && !slice.inputs().get(0).origin().fromDatabase()));
      for (Input input : slice.inputs()) {
        InputFields known = old.getOrDefault(input.id(), InputFields.NONE);
        // Rejects that are tried again have the fields of their input, but not their types.
        if (known.fields().isEmpty() || (known.sparse() && slice.form() != Slice.Form.REPLAYED)) {
          all.merge(input.id(), own, InputFields::plus);
        }
      }
    }
    Set<Long> local = StampRecord.inputsWith(Stamps.LOCAL, slices);
    Set<Long> instants = StampRecord.inputsWith(Stamps.INSTANTS, slices);
    for (Input input : delivery.inputs()) {
      InputFields fields = all.getOrDefault(input.id(), InputFields.NONE);
      boolean timed = local.contains(input.id()) || instants.contains(input.id());
      Stamps kind = timed && !instants.contains(input.id()) ? Stamps.LOCAL : Stamps.INSTANTS;
      all.put(
          input.id(),
          fields.stamps() == Stamps.UNKNOWN
              ? fields
              : fields.with(kind, timed && times.stats(input).unstamped() > 0));
    }
    return all;
  }
}

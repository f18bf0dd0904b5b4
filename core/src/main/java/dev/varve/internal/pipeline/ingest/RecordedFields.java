package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Replayed;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.InputFields;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Works out what the ledger records of each input's fields. */
final class RecordedFields {
  private RecordedFields() {}

  /** By the id of each input that a batch logs, also of one that has no rows. */
  static Map<Long, InputFields> of(
      Delivery delivery,
      List<CheckedSlice> slices,
      @Nullable ChangelogMarker before,
      TableSettings settings) {
    Replayed replayed = delivery.replayed();
    Map<Long, InputFields> all = new HashMap<>(replayed == null ? Map.of() : replayed.fields());
    delivery.inputs().forEach(input -> all.putIfAbsent(input.id(), InputFields.NONE));
    for (CheckedSlice checked : slices) {
      InputFields own = checked.fields();
      for (Input input : checked.slice().inputs()) {
        InputFields known = requireNonNull(all.get(input.id()));
        if (checked.slice().form() != Slice.Form.REPLAYED) {
          // Rejects that are tried again have the fields of their input, but not their types.
          boolean recorded =
              replayed != null
                  && replayed.fields().containsKey(input.id())
                  && !known.sparse()
                  && !known.fields().isEmpty();
          all.put(input.id(), recorded ? known : known.plus(own));
        } else if (known.stamps() != InputFields.Stamps.UNKNOWN
            || !ChangeOrder.sameTime(requireNonNull(before).tableSettings(), settings)) {
          all.put(input.id(), known.with(own.stamps()));
        }
      }
    }
    return all;
  }
}

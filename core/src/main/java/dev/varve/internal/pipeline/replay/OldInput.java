package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.files.TakenFile;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadRole;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * All that a table has taken, as input again.
 *
 * @param fields of each entry, by id
 * @param inputs for each entry, by id. It has the time that its path gives by today's settings
 * @param formatted the entries whose stamps' text is what the recorded {@code time_format} writes
 */
record OldInput(Map<Long, InputFields> fields, Map<Long, Input> inputs, Set<Long> formatted) {

  /** Each input keeps its role in a load, but for those that are given others. */
  static OldInput of(
      Session session,
      Catalog catalog,
      TableLog log,
      TableSettings settings,
      Map<Long, Optional<LoadRole>> otherRoles) {
    Map<Long, InputFields> fields =
        new HashMap<>(new Ledger(catalog).fields(session, log.table(), log.taken()));
    Map<InputFields, InputFields> distinct = new HashMap<>();
    Map<Long, LedgerEntry> byId = new HashMap<>();
    Map<Long, Input> inputs = new HashMap<>();
    boolean sameTime = ChangeOrder.sameTime(log.settings(), settings);
    for (LedgerEntry entry : log.taken()) {
      byId.put(entry.id(), entry);
      fields.computeIfAbsent(
          entry.id(),
          id -> distinct.computeIfAbsent(FormatOneFields.of(entry, log, settings), same -> same));
      if (!sameTime
          && requireNonNull(fields.get(entry.id())).stamps() == InputFields.Stamps.UNKNOWN) {
        // The doubt was about stamps that now become data.
        fields.computeIfPresent(
            entry.id(), (id, known) -> known.with(InputFields.Stamps.INSTANTS, false));
      }
      Optional<LoadRole> own = Optional.ofNullable(entry.load()).map(LoadPart::role);
      LoadRole role = otherRoles.getOrDefault(entry.id(), own).orElse(null);
      Long named =
          entry.origin().isFile()
              ? TakenFile.of(entry.origin(), log.table(), settings)
                  .time(role, settings.capture().zone())
              : role == null ? null : Long.valueOf(entry.contents().time());
      inputs.put(
          entry.id(),
          new Input(
              entry.id(),
              entry.origin(),
              named,
              role,
              entry.snapshot(),
              byId.get(entry.retryOf())));
    }
    CompletedFields.addTo(fields, session, catalog, log);
    return new OldInput(fields, inputs, Set.of());
  }

  InputFields fieldsOf(LedgerEntry entry) {
    return requireNonNull(fields.get(entry.id()));
  }

  Input inputOf(LedgerEntry entry) {
    return requireNonNull(inputs.get(entry.id()));
  }

  /** The same, with other fields for some inputs. */
  OldInput with(Map<Long, InputFields> others, Set<Long> nowFormatted) {
    Map<Long, InputFields> all = new HashMap<>(fields);
    all.putAll(others);
    return new OldInput(all, inputs, nowFormatted);
  }
}

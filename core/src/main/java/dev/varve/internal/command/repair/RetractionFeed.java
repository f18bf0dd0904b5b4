package dev.varve.internal.command.repair;

import static java.util.stream.Collectors.toMap;

import dev.varve.RetractOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retraction;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** A batch without input, which only retracts some or lets it count again. */
final class RetractionFeed implements Feed {
  private final Catalog catalog;
  private final TableLog chosenIn;
  private final List<InputPart> chosen;
  private final boolean undo;
  private final boolean dryRun;

  /** The parts were chosen in a log, on which other batches may have been committed since. */
  RetractionFeed(
      Catalog catalog, TableLog chosenIn, List<InputPart> chosen, RetractOptions options) {
    this.catalog = catalog;
    this.chosenIn = chosenIn;
    this.chosen = chosen;
    this.undo = options.undo();
    this.dryRun = options.dryRun();
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    String log = chosenIn.state().attempt().log();
    if (table.entries().stream().noneMatch(entry -> entry.attempt().log().equals(log))) {
      throw VarveException.failed("It has been dropped meanwhile.");
    }
    List<InputPart> standing = table.retractions().undoable();
    List<InputPart> gone = table.retractions().ofRejects();
    List<InputPart> parts =
        undo
            ? standing.stream()
                .filter(part -> chosen.stream().anyMatch(named -> named.includes(part)))
                .toList()
            : chosen.stream()
                .filter(part -> gone.stream().noneMatch(old -> old.includes(part)))
                .toList();
    requireUnexpired(session, parts);
    if (!undo) {
      noteEarlierLoads(table, remarks);
    }
    if (parts.isEmpty()) {
      remarks.note(undo ? whyNotUndone(standing) : "That input has been retracted already.");
      return () -> Delivery.NOTHING;
    }
    remarks.noteIfStaged(describe(session, parts, table, new Remarks(dryRun)));
    Retraction retraction =
        new Retraction(undo ? Retraction.Action.UNDO : Retraction.Action.RETRACT, parts);
    return () -> Delivery.NOTHING.with(retraction);
  }

  /** What stays has been made of all the earlier input together, and cannot be taken apart. */
  private void requireUnexpired(Session session, List<InputPart> parts) {
    ChangelogMarker state =
        ChangelogMarker.of(catalog.load(Output.CHANGELOG.of(chosenIn.table())).orElseThrow());
    Horizon.Removal removal = state.removal();
    NavigableMap<Long, Long> lost =
        new Expiries(session, catalog, chosenIn.table()).lostRows(state);
    List<LedgerEntry> settled =
        InputPart.entriesOf(
            parts.stream()
                .filter(
                    part ->
                        !part.onlyRejects()
                            && !lost.subMap(part.input(), part.lastInput() + 1).isEmpty())
                .toList(),
            chosenIn.taken());
    if (removal != null && !settled.isEmpty()) {
      throw VarveException.wrongSettings(
          "%s can no longer be %s: keep_history has removed changes from before %s, and the rows"
              + " that stay build on that input. To correct a row, send a later change or a"
              + " reload.",
          Remarks.some(settled.stream().map(entry -> entry.origin().path()).distinct().toList()),
          undo ? "restored" : "taken back",
          Words.time(Micros.toInstant(removal.before())));
    }
  }

  /** A load's path means its last version, which may be less than the user had in mind. */
  private void noteEarlierLoads(TableState table, Remarks remarks) {
    List<LedgerEntry> named =
        InputPart.entriesOf(
            chosen.stream().filter(part -> !part.onlyRejects()).toList(), table.entries());
    Map<String, Long> lastIds =
        named.stream()
            .filter(LedgerEntry::beginsLoad)
            .collect(toMap(entry -> entry.origin().path(), LedgerEntry::id, Math::min));
    List<String> staying =
        table.counted().stream()
            .filter(
                entry ->
                    entry.beginsLoad()
                        && !entry.unread()
                        && entry.id() < lastIds.getOrDefault(entry.origin().path(), 0L))
            .map(entry -> entry.origin().path())
            .distinct()
            .toList();
    if (!staying.isEmpty()) {
      remarks.note(
          "Earlier loads at %s stay. To take one back too, name its batch with --batch."
              .formatted(Remarks.some(staying)));
    }
  }

  private String whyNotUndone(List<InputPart> standing) {
    for (InputPart part : standing) {
      if (chosen.stream()
          .anyMatch(
              named ->
                  part.includes(named)
                      || (part.offsets() != null
                          && named.offsets() != null
                          && part.offsets().overlaps(named.offsets())))) {
        throw VarveException.wrongSettings(
            "That is a part of what was retracted together (%s). Undo all of that, and then retract"
                + " what should stay out.",
            part.offsets() != null
                ? part.offsets()
                : InputPart.entriesOf(List.of(part), chosenIn.taken()).get(0).origin().path());
      }
    }
    return "None of that input is retracted.";
  }

  private String describe(
      Session session, List<InputPart> parts, TableState table, Remarks remarks) {
    List<InputPart> ofRows = parts.stream().filter(part -> !part.onlyRejects()).toList();
    TableLog affected = (undo ? chosenIn.retracted() : chosenIn).within(ofRows);
    long rows =
        TaskRunner.of(session)
            .count(
                ReceivedRows.of(affected)
                    .scan(affected.entries(), List.of(), List.of(AddedColumn.INPUT)));
    long rejects =
        session.count(new Rejects(catalog).within(chosenIn.table(), table.entries(), parts));
    List<LedgerEntry> entries = InputPart.entriesOf(parts, table.entries());
    List<String> paths = entries.stream().map(entry -> entry.origin().path()).distinct().toList();
    if (undo && entries.stream().allMatch(entry -> entry.origin().wasSkipped() || entry.unread())) {
      return "%s the next run take %s.".formatted(remarks.verb("Let", "let"), Remarks.some(paths));
    }
    return "%s %s%s from %s."
        .formatted(
            undo ? remarks.verb("Restored", "restore") : remarks.verb("Retracted", "retract"),
            ofRows.isEmpty() ? "" : Words.count(rows, "row"),
            rejects == 0 && !ofRows.isEmpty()
                ? ""
                : (ofRows.isEmpty() ? "" : " and ") + Words.count(rejects, "reject"),
            Remarks.some(paths));
  }
}

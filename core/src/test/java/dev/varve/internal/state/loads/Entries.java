package dev.varve.internal.state.loads;

import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import java.util.List;
import java.util.Set;

/** Makes ledger entries for tests of loads. Each input has a batch of its own. */
public final class Entries {
  public static final long MINUTE = 60_000_000;

  private Entries() {}

  /** The role of a DMS file, such as {@code t/LOAD00000001.csv}. */
  public static LoadRole role(String path, long firstPart) {
    String lane = path.substring(0, path.indexOf("LOAD"));
    return new LoadRole(lane, lane + "*", false, firstPart, null, false);
  }

  public static Origin file(String path, long modified) {
    return new Origin(
        path, modified, new Origin.Stamp(100, modified, ""), "sum", List.of(), List.of());
  }

  /** A part whose rows all carry the given time. */
  public static LedgerEntry stamped(long id, String path, long firstPart, long time) {
    return entry(id, file(path, time), role(path, firstPart), time, Dating.ROWS, 0);
  }

  /** A part whose rows carry no time. */
  public static LedgerEntry unstamped(long id, String path, long firstPart, long modified) {
    Dating dating = id == firstPart ? Dating.MODIFIED : Dating.OTHER_PART;
    return entry(id, file(path, modified), role(path, firstPart), modified, dating, 0);
  }

  /** A part with ten logged rows, and some rejects whose keys could not be read. */
  public static LedgerEntry entry(
      long id, Origin origin, LoadRole role, long time, Dating dating, long rejected) {
    InputStats rows =
        new InputStats(
            10,
            rejected,
            rejected,
            dating == Dating.ROWS,
            time,
            time,
            time,
            time,
            null,
            List.of(),
            Set.of());
    return new LedgerEntry(
        id,
        id,
        new Attempt("log", id, "attempt " + id, null),
        origin,
        rows,
        new LoadPart(role, time, dating, List.of(), false),
        null,
        null);
  }

  /** A part that could not be read. */
  public static LedgerEntry unread(long id, String path, long firstPart) {
    LoadRole role = role(path, firstPart);
    return entry(
        id,
        file(path, 0),
        new LoadRole(role.lane(), role.series(), false, firstPart, null, true),
        0,
        Dating.OTHER_PART,
        0);
  }

  /** The entry, as a correction of the input {@code replaced}. */
  public static LedgerEntry correcting(long replaced, LedgerEntry entry) {
    LoadPart part = entry.part();
    LoadRole role = part.role();
    return entry.with(
        new LoadPart(
            new LoadRole(role.lane(), role.series(), false, role.firstPart(), replaced, false),
            part.time(),
            part.dating(),
            List.of(),
            false));
  }
}

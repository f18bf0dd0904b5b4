package dev.varve.internal.pipeline.source.files.loads;

/** What is to be done with one file of a load. */
public record Decision(LoadFile file, Verdict verdict) {
  /** The cases that the rules tell apart. */
  public enum Verdict {
    /** Take it as the first part of a new load. */
    BEGINS_LOAD,
    /** Take it as a further part of the latest load, which may have just begun. */
    JOINS_LOAD,
    /** Take it in place of its earlier version in the latest load. */
    CORRECTS_PART,
    /** Take it, and supersede its earlier version, to which it only adds. */
    GROWS,
    /** Record it as unreadable. It begins no load until it can be read. */
    UNREADABLE_FIRST_PART,
    /** Note its new stamp, and take nothing: its contents have been taken. */
    REPEATS,
    /** Leave it, and tell the user: no load has begun that it could join. */
    AWAITS_FIRST_PART,
    /** Leave it, and tell the user: it overwrote a part, and belongs to a load yet to begin. */
    AWAITS_NEW_LOAD,
    /** Leave it: it belongs to the load before, and was not written with the new one. */
    LEFT_OVER,
    /** Leave it: the ledger has recorded that it cannot be read. */
    STILL_UNREADABLE,
    /** Leave it: it was written again unchanged, and may yet turn out to be part of a new load. */
    UNDECIDED
  }
}

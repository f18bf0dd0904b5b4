package dev.varve.internal.pipeline.source.events.position;

/**
 * Gives rising positions to the changes of a binlog that is read in order. Those of a compressed
 * transaction share one offset, and their row numbers start again with each statement, so they are
 * counted on.
 */
public final class BinlogRows {
  private String file = "";
  private long offset;
  private long previousRow;
  private long rowsBefore;

  public String next(String itsFile, long itsOffset, long row) {
    if (itsOffset != offset || !itsFile.equals(file)) {
      rowsBefore = 0;
    } else if (row < previousRow) {
      rowsBefore += previousRow + 1;
    }
    file = itsFile;
    offset = itsOffset;
    previousRow = row;
    return LogPositions.binlog(file, offset, rowsBefore + row);
  }
}

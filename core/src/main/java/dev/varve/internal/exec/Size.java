package dev.varve.internal.exec;

import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** An amount of input in rows and bytes, as far as descriptions of files tell. */
public record Size(long rows, long bytes) implements Serializable {
  public static final Size NONE = new Size(0, 0);

  public static Size ofBytes(long bytes) {
    return new Size(0, bytes);
  }

  static Size ofFile(DataFile file) {
    return new Size(file.rows(), file.bytes());
  }

  public static Size ofFiles(Collection<DataFile> files) {
    return new Size(DataFile.rows(files), DataFile.bytes(files));
  }

  public static <T> Size sum(Collection<T> items, Function<T, Size> size) {
    return items.stream().map(size).reduce(NONE, Size::plus);
  }

  Size plus(Size other) {
    return new Size(rows + other.rows, bytes + other.bytes);
  }

  boolean fitsIn(Size limit) {
    return rows <= limit.rows && bytes <= limit.bytes;
  }

  /**
   * Groups neighbouring items so that each group keeps within this size, unless a single item is
   * larger.
   */
  <T> List<List<T>> runsOf(List<T> items, Function<T, Size> size) {
    List<List<T>> runs = new ArrayList<>();
    Size filled = NONE;
    for (T item : items) {
      Size own = size.apply(item);
      if (runs.isEmpty() || !filled.plus(own).fitsIn(this)) {
        runs.add(new ArrayList<>());
        filled = NONE;
      }
      runs.get(runs.size() - 1).add(item);
      filled = filled.plus(own);
    }
    return runs;
  }
}

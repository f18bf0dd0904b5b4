package dev.varve.internal.format;

import dev.varve.internal.base.store.FileHandle;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one commit does to a table's rows.
 *
 * @param deadRows for files that stay, a file of all their dead positions, earlier ones included
 */
public record Edit(List<NewFile> added, List<DataFile> removed, Map<DataFile, FileHandle> deadRows)
    implements Serializable {
  public static Edit adding(List<NewFile> files) {
    return new Edit(files, List.of(), Map.of());
  }

  /** This edit with others, which touch other files. */
  public Edit and(List<Edit> others) {
    Edit all =
        new Edit(new ArrayList<>(added), new ArrayList<>(removed), new LinkedHashMap<>(deadRows));
    for (Edit other : others) {
      all.added.addAll(other.added);
      all.removed.addAll(other.removed);
      all.deadRows.putAll(other.deadRows);
    }
    return all;
  }
}

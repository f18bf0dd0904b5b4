package dev.varve.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.StoredJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps a list of each partition's live files, for readers that do not know Delta's log. */
final class SymlinkManifests {
  private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  /** Those that Hive escapes in a partition's folder. */
  private static final Pattern ESCAPED =
      Pattern.compile("[\\x00-\\x1F\"#%'*/:=?\\\\\\x7F{\\[\\]^]");

  private final DeltaLog log;
  private final Store store;
  private final Location folder;

  /** Readers pass over a name that starts with an underscore. */
  private final Location stateFile;

  /** A digest of each manifest, by its path. It is null while one may be half changed. */
  private record State(@JsonProperty("digests") Map<String, @Nullable String> digests) {}

  SymlinkManifests(DeltaLog log) {
    this.log = log;
    this.store = log.lake().store();
    this.folder = folder(log);
    this.stateFile = folder.child("_varve.json");
  }

  static Location folder(DeltaLog log) {
    return log.folder().child("_symlink_format_manifest");
  }

  /**
   * Goes on until the version written is the latest, since it may have written over a rival's.
   * Returns whether it wrote any.
   */
  boolean update(DeltaTable table) throws IOException {
    Map<String, @Nullable String> known = readState();
    DeltaTable wanted = table;
    for (boolean wrote = false; ; wrote = true) {
      Map<String, String> manifests = manifests(wanted);
      Map<String, @Nullable String> digests = new TreeMap<>();
      manifests.forEach(
          (path, text) ->
              digests.put(path, UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString()));
      if (digests.equals(known)) {
        return wrote;
      }
      replace(known, digests, manifests);
      known = digests;
      wanted = log.latest().orElseThrow();
    }
  }

  private void replace(
      Map<String, @Nullable String> known,
      Map<String, @Nullable String> digests,
      Map<String, String> manifests)
      throws IOException {
    Set<String> stale = new TreeSet<>(known.keySet());
    stale.addAll(digests.keySet());
    stale.removeIf(
        path -> digests.containsKey(path) && Objects.equals(known.get(path), digests.get(path)));
    Map<String, @Nullable String> meanwhile = new TreeMap<>(digests);
    stale.forEach(path -> meanwhile.put(path, null));
    writeState(meanwhile);
    for (String path : stale) {
      String text = manifests.get(path);
      if (text == null) {
        remove(folder.child(path));
      } else {
        store.write(folder.child(path), text.getBytes(UTF_8));
      }
    }
    writeState(digests);
  }

  /** A local folder would go on showing its partition's value, which may have been erased. */
  private void remove(Location manifest) throws IOException {
    store.delete(List.of(manifest));
    Location parent = manifest.parent();
    while (parent.isLocal() && !parent.equals(folder) && parent.path().toFile().delete()) {
      parent = parent.parent();
    }
  }

  private Map<String, String> manifests(DeltaTable table) {
    List<String> shown = table.definition().partitionColumns();
    List<String> physical = new Columns(table.definition()).partitionColumns();
    Map<String, StringBuilder> lines = new TreeMap<>();
    if (shown.isEmpty()) {
      lines.put("manifest", new StringBuilder());
    }
    for (FileEntry file : table.entries()) {
      StringBuilder path = new StringBuilder();
      for (int i = 0; i < shown.size(); i++) {
        String value = file.partitionValues().get(physical.get(i));
        path.append(escape(shown.get(i)))
            .append('=')
            .append(value == null ? NULL_PARTITION : escape(value))
            .append('/');
      }
      Location data = FileEntry.locate(log.folder(), file.path());
      lines
          .computeIfAbsent(path + "manifest", unused -> new StringBuilder())
          .append(data.isLocal() ? "file:" : "")
          .append(data)
          .append('\n');
    }
    Map<String, String> manifests = new TreeMap<>();
    lines.forEach((path, text) -> manifests.put(path, text.toString()));
    return manifests;
  }

  private Map<String, @Nullable String> readState() throws IOException {
    try (InputStream in = store.read(stateFile)) {
      return StoredJson.read(new String(in.readAllBytes(), UTF_8), State.class).digests();
    } catch (NoSuchFileException e) {
      // Another engine may have made some.
      Map<String, @Nullable String> found = new TreeMap<>();
      store.list(folder, file -> found.put(folder.pathTo(file.location()), null));
      return found;
    }
  }

  private void writeState(Map<String, @Nullable String> digests) throws IOException {
    store.write(stateFile, StoredJson.write(new State(digests)).getBytes(UTF_8));
  }

  private static String escape(String text) {
    return ESCAPED.matcher(text).replaceAll(odd -> "%%%02X".formatted((int) odd.group().charAt(0)));
  }
}

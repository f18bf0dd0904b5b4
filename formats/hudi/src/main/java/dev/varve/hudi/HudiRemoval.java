package dev.varve.hudi;

import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.FolderContents;
import dev.varve.internal.format.Removal;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes a Hudi table, or what is left of one. */
final class HudiRemoval {
  private final TableFolder folder;
  private final Location root;
  private final @Nullable GlueRegistry glue;

  HudiRemoval(TableFolder folder, @Nullable GlueRegistry glue) {
    this.folder = folder;
    this.root = folder.location("");
    this.glue = glue;
  }

  Removal plan() {
    MetaListing listing = new MetaListing(folder.list(TableFolder.META));
    NavigableMap<Long, StoredFile> entries = listing.entries();
    if (entries.isEmpty() && listing.hasProperties()) {
      return Removal.OF_FOREIGN_TABLE;
    }
    FolderContents contents = FolderContents.list(folder.lake().store(), root);
    // Without a journal, only its name shows that a file is a Hudi table's.
    List<StoredFile> data =
        contents.where(path -> !isMeta(path) && (!entries.isEmpty() || isNamedByHudi(path)));
    List<StoredFile> meta = contents.where(HudiRemoval::isMeta);
    return Removal.of(
        Stream.concat(data.stream(), meta.stream()).toList(),
        () -> {
          // Hudi's readers take whatever files they find for the table, so it ends for them first.
          unregister();
          folder.delete(List.of(TableFolder.PROPERTIES));
          delete(data);
          if (!entries.isEmpty()) {
            // For Varve it ends with its latest entry.
            delete(entries.headMap(entries.lastKey()).values());
            delete(List.of(entries.lastEntry().getValue()));
          }
          delete(meta);
          contents.removeEmptyFolders();
          // A run that has loaded it meanwhile has registered it again.
          unregister();
        },
        () -> contents.removeOldVersions(folder.lake().store()));
  }

  private void unregister() {
    if (glue != null) {
      glue.remove(folder);
    }
  }

  private static boolean isMeta(String path) {
    return path.startsWith(TableFolder.META + "/");
  }

  private static boolean isNamedByHudi(String path) {
    return BaseFile.Name.of(path).isPresent()
        || path.contains(Publisher.PARTITION_MARK)
        || LocalStore.isUnfinished(path);
  }

  private void delete(Collection<StoredFile> files) {
    folder.delete(files.stream().map(file -> root.pathTo(file.location())).toList());
  }
}

package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The data files below a folder. */
final class Listing extends SimpleFileVisitor<Path> {
  private final Path root;
  private final Path lake;
  private final List<String> problems;
  private final Map<Path, Stamp> files = new TreeMap<>();

  private Listing(Path root, Path lake, List<String> problems) {
    this.root = root;
    this.lake = lake;
    this.problems = problems;
  }

  /** Passes over the lake, if it lies within. */
  static Map<Path, Stamp> of(Path root, Path lake, List<String> problems) {
    Listing listing = new Listing(root, lake, problems);
    try {
      Files.walkFileTree(
          root, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, listing);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + root, e);
    }
    return listing.files;
  }

  @Override
  public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
    boolean skipped =
        !folder.equals(root)
            && (folder.equals(lake) || !DataNames.isFolder(String.valueOf(folder.getFileName())));
    return skipped ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
    try {
      if (!attributes.isOther() && DataNames.isFile(String.valueOf(file.getFileName()))) {
        files.put(file, DiskLister.stampOf(file));
      }
      return FileVisitResult.CONTINUE;
    } catch (IOException e) {
      return visitFileFailed(file, e);
    }
  }

  @Override
  public FileVisitResult visitFileFailed(Path file, IOException problem) {
    if (!(problem instanceof NoSuchFileException) || Files.isSymbolicLink(file)) {
      problems.add("Cannot list " + file + ": " + FileProblems.describe(problem) + ".");
    }
    return FileVisitResult.CONTINUE;
  }
}

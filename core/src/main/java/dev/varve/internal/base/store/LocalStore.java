package dev.varve.internal.base.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.input.BoundedInputStream;

/** A {@link Store} on the local disk. Links to folders are not followed. */
public final class LocalStore implements Store {
  /** Makes a file's contents, or a folder's entries, survive a loss of power. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  public static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Path parent = requireNonNull(folder.getParent());
      createFolder(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  @Override
  public void list(Location folder, Consumer<StoredFile> each) throws IOException {
    walk(folder, Integer.MAX_VALUE, each, below -> {});
  }

  @Override
  public Children children(Location folder) throws IOException {
    Children children = new Children(new ArrayList<>(), new ArrayList<>());
    walk(folder, 1, children.files()::add, children.folders()::add);
    return children;
  }

  @Override
  public Optional<StoredFile> find(Location file) throws IOException {
    try {
      return Optional.of(Files.readAttributes(file.path(), BasicFileAttributes.class))
          .filter(BasicFileAttributes::isRegularFile)
          .map(facts -> describe(file, facts));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public InputStream read(Location file, long from, long length) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(Channels.newInputStream(Files.newByteChannel(file.path()).position(from)))
        .setMaxCount(length)
        .get();
  }

  @Override
  public void download(StoredFile file, Path target) throws IOException {
    Files.copy(file.location().path(), target, StandardCopyOption.REPLACE_EXISTING);
    if (!find(file.location()).equals(Optional.of(file))) {
      throw new FileChanged(file.location());
    }
  }

  @Override
  public void move(Path file, Location target) throws IOException {
    createFolder(target.parent().path());
    sync(Files.move(file, target.path()));
    sync(target.parent().path());
  }

  @Override
  public void moveWorkingFile(Path file, Location target) throws IOException {
    Files.createDirectories(target.parent().path());
    Files.move(file, target.path());
  }

  @Override
  public void copy(Location file, Location target) throws IOException {
    createFolder(target.parent().path());
    move(
        Files.copy(file.path(), target.path().resolveSibling("." + UUID.randomUUID() + ".tmp")),
        target);
  }

  @Override
  public void write(Location file, byte[] contents) throws IOException {
    Files.move(beside(file, contents), file.path(), StandardCopyOption.ATOMIC_MOVE);
    sync(file.parent().path());
  }

  /** A rename would replace a rival's file. A link is refused instead. */
  @Override
  public boolean create(Location file, byte[] contents) throws IOException {
    Path whole = beside(file, contents);
    try {
      Files.createLink(file.path(), whole);
      sync(file.parent().path());
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(whole);
    }
  }

  @Override
  public void delete(Collection<Location> files) throws IOException {
    for (Location file : files) {
      Files.deleteIfExists(file.path());
    }
  }

  /** Whether a file's name is one under which this store writes it, until it is whole. */
  public static boolean isUnfinished(String name) {
    return name.endsWith(".tmp") && name.startsWith(".", name.lastIndexOf('/') + 1);
  }

  private static Path beside(Location file, byte[] contents) throws IOException {
    createFolder(file.parent().path());
    Path whole =
        Files.write(file.path().resolveSibling("." + UUID.randomUUID() + ".tmp"), contents);
    sync(whole);
    return whole;
  }

  private static StoredFile describe(Location file, BasicFileAttributes facts) {
    FileTime modified = facts.lastModifiedTime();
    return new StoredFile(
        file,
        facts.size(),
        modified.to(TimeUnit.MICROSECONDS),
        Long.toString(modified.to(TimeUnit.NANOSECONDS)));
  }

  /** Files that vanish meanwhile are left out. */
  private static void walk(
      Location folder, int depth, Consumer<StoredFile> files, Consumer<Location> folders)
      throws IOException {
    Files.walkFileTree(
        // The folder itself may be a link.
        folder.path().resolve("."),
        Set.of(),
        depth,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes facts) {
            if (facts.isRegularFile()) {
              files.accept(describe(Location.of(file), facts));
            } else if (facts.isDirectory()) {
              folders.accept(Location.of(file));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            return e instanceof NoSuchFileException
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, e);
          }
        });
  }
}

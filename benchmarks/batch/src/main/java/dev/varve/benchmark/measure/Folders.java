package dev.varve.benchmark.measure;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Operations on whole folder trees. */
public final class Folders {
  private Folders() {}

  public static List<Path> files(Path folder) throws IOException {
    return tree(folder).stream().filter(Files::isRegularFile).toList();
  }

  /** The files in a lake's namespaces. Scratch and catalog files come and go under a watch. */
  public static List<Path> tableFiles(Path lake) throws IOException {
    List<Path> files = new ArrayList<>();
    if (Files.exists(lake)) {
      try (DirectoryStream<Path> namespaces = Files.newDirectoryStream(lake, "[!.]*")) {
        for (Path namespace : namespaces) {
          if (Files.isDirectory(namespace)) {
            files.addAll(files(namespace));
          }
        }
      }
    }
    return files;
  }

  public static Map<Path, Long> tableFileSizes(Path lake) throws IOException {
    Map<Path, Long> sizes = new HashMap<>();
    for (Path file : tableFiles(lake)) {
      sizes.put(file, Files.size(file));
    }
    return sizes;
  }

  /** The bytes in a folder. Files may come and go meanwhile. */
  public static long bytes(Path folder) {
    File[] children = folder.toFile().listFiles();
    return children == null
        ? 0
        : Stream.of(children)
            .mapToLong(child -> child.isDirectory() ? bytes(child.toPath()) : child.length())
            .sum();
  }

  public static long bytesAdded(Map<Path, Long> before, Path lake) throws IOException {
    return tableFileSizes(lake).entrySet().stream()
        .filter(file -> !before.containsKey(file.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  /** Creates the folder, or removes all that is in it. */
  public static Path empty(Path folder) throws IOException {
    delete(folder);
    return Files.createDirectories(folder);
  }

  public static void delete(Path folder) throws IOException {
    for (Path path : tree(folder).stream().sorted(Comparator.reverseOrder()).toList()) {
      Files.delete(path);
    }
  }

  /** Replaces {@code target} with a copy. Parquet files never change, so they are only linked. */
  public static void copy(Path source, Path target) throws IOException {
    delete(target);
    for (Path path : tree(source)) {
      Path copy = target.resolve(source.relativize(path));
      if (path.toString().endsWith(".parquet")) {
        Files.createLink(copy, path);
      } else {
        Files.copy(path, copy, COPY_ATTRIBUTES);
      }
    }
  }

  private static List<Path> tree(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.toList();
    }
  }
}

package dev.varve.testing;

import dev.varve.repair.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Searches every byte below some folders, unpacked, whether a table still names the file or not.
 */
public final class Traces {
  private Traces() {}

  /** The files that have a text in their contents or their path. */
  public static List<Path> of(String text, Path... folders) {
    List<Path> found = new ArrayList<>();
    for (Path folder : folders) {
      try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
        files
            .filter(Files::isRegularFile)
            .filter(
                file ->
                    folder.relativize(file).toString().contains(text)
                        || Disk.contents(file).contains(text))
            .forEach(found::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return found;
  }
}

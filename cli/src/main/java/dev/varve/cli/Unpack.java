package dev.varve.cli;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Takes a native library out of its jar for {@code bin/build}; a Java runtime has no jar tool. */
public final class Unpack {
  private Unpack() {}

  /**
   * Takes the jar, the entry and the file to write. Given a prefix too, it leaves the jar without
   * the entries that begin so.
   */
  public static void main(String[] arguments) throws IOException {
    Path jar = Path.of(arguments[0]);
    try (FileSystem entries = FileSystems.newFileSystem(jar)) {
      Files.copy(entries.getPath(arguments[1]), Path.of(arguments[2]));
    }
    if (arguments.length > 3) {
      Files.move(copyWithout(jar, arguments[3]), jar, REPLACE_EXISTING);
    }
  }

  private static Path copyWithout(Path jar, String prefix) throws IOException {
    Path copy = Path.of(jar + ".part");
    try (ZipFile in = new ZipFile(jar.toFile());
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(copy))) {
      for (ZipEntry entry : Collections.list(in.entries())) {
        if (!entry.getName().startsWith(prefix)) {
          out.putNextEntry(new ZipEntry(entry.getName()));
          in.getInputStream(entry).transferTo(out);
        }
      }
    }
    return copy;
  }
}

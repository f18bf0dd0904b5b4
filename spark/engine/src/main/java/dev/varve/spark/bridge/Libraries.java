package dev.varve.spark.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Unpacks the jars that the self-contained jar carries, and DuckDB's native library. */
final class Libraries {
  static final String WITHIN = "META-INF/varve/lib/";
  static final String DUCKDB = "libduckdb_java.so";

  /**
   * A folder that the launcher keeps for this very jar. Without it each process unpacks for itself.
   */
  private static final String CACHE_PROPERTY = "varve.spark.cache";

  private Libraries() {}

  /** The folder that has them. */
  static Path unpack() throws IOException, URISyntaxException {
    String cache = System.getProperty(CACHE_PROPERTY);
    if (cache == null) {
      Path folder = Files.createTempDirectory("varve-lib-");
      folder.toFile().deleteOnExit();
      unpackTo(folder).forEach(file -> file.toFile().deleteOnExit());
      return folder;
    }
    Path kept = Path.of(cache, "lib");
    if (!Files.exists(kept)) {
      Path folder = Files.createTempDirectory(Path.of(cache), "unpacking");
      unpackTo(folder);
      if (!folder.toFile().renameTo(kept.toFile())) {
        // Another process was first.
        return folder;
      }
    }
    return kept;
  }

  private static List<Path> unpackTo(Path folder) throws IOException, URISyntaxException {
    URL source = Libraries.class.getProtectionDomain().getCodeSource().getLocation();
    List<Path> files = new ArrayList<>();
    try (JarFile jar = new JarFile(Path.of(source.toURI()).toFile(), false)) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(WITHIN) && !entry.isDirectory()) {
          files.add(copy(jar, entry, folder.resolve(Path.of(entry.getName()).getFileName())));
        }
      }
    }
    String architecture = System.getProperty("os.arch").replace("aarch64", "arm64");
    for (Path file : List.copyOf(files)) {
      if (file.getFileName().toString().startsWith("duckdb_jdbc")
          && System.getProperty("os.name").equals("Linux")) {
        try (JarFile driver = new JarFile(file.toFile(), false)) {
          JarEntry library = driver.getJarEntry(DUCKDB + "_linux_" + architecture);
          if (library != null) {
            files.add(copy(driver, library, folder.resolve(DUCKDB)));
          }
        }
      }
    }
    return files;
  }

  private static Path copy(JarFile jar, JarEntry entry, Path file) throws IOException {
    try (InputStream in = jar.getInputStream(entry)) {
      Files.copy(in, file);
    }
    return file;
  }
}

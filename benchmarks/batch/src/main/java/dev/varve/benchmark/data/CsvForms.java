package dev.varve.benchmark.data;

import dev.varve.benchmark.measure.Folders;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Makes the other forms of CSV from the usual files, which is quicker than generating them. */
final class CsvForms {
  private static final int BUFFER = 1 << 16;

  private CsvForms() {}

  static void write(Input form, Path usual, Path folder) throws IOException {
    List<Path> files = Folders.files(usual).stream().sorted().toList();
    if (form == Input.CSV_ONE_FILE) {
      try (OutputStream out = Files.newOutputStream(folder.resolve(files.get(0).getFileName()))) {
        for (Path file : files) {
          copy(file, file.equals(files.get(0)), out);
        }
      }
    } else {
      files.parallelStream().forEach(file -> convert(form, file, folder));
    }
  }

  private static void convert(Input form, Path file, Path folder) {
    String name = file.getFileName().toString().replaceFirst("csv$", form.extension());
    try (OutputStream plain = Files.newOutputStream(folder.resolve(name));
        OutputStream out = form == Input.CSV_GZIP ? new GZIPOutputStream(plain, BUFFER) : plain) {
      copy(file, form.hasHeader(), out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void copy(Path file, boolean withHeader, OutputStream out) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file), BUFFER)) {
      boolean inHeader = !withHeader;
      while (inHeader) {
        int next = in.read();
        inHeader = next != '\n' && next != -1;
      }
      in.transferTo(out);
    }
  }
}

package dev.varve.faults;

import dev.varve.cli.Main;
import java.sql.DriverManager;

/** The command line, in a process whose writes fail beyond a file size, as on a full disk. */
public final class FullDiskMain {
  static final String LIMIT = "fileSizeLimit";

  private FullDiskMain() {}

  public static void main(String[] arguments) throws Exception {
    // These first unpack native libraries, which are larger than any useful limit.
    DriverManager.getConnection("jdbc:duckdb:").close();
    DriverManager.getConnection("jdbc:sqlite::memory:").close();
    Class.forName("org.apache.avro.file.CodecFactory");
    String self = "--pid=" + ProcessHandle.current().pid();
    String limit = "--fsize=" + Integer.getInteger(LIMIT);
    if (new ProcessBuilder("prlimit", self, limit).inheritIO().start().waitFor() != 0) {
      throw new IllegalStateException("Cannot limit the size of files");
    }
    Main.main(arguments);
  }
}

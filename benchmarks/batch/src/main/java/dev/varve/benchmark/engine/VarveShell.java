package dev.varve.benchmark.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.benchmark.measure.Session;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.lang.reflect.Method;

/**
 * Varve's command line as a {@link Session}. A statement is the arguments, with tabs between them.
 */
public final class VarveShell {
  private VarveShell() {}

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    // This module cannot be compiled against Varve.
    Method execute =
        Class.forName("dev.varve.cli.Main")
            .getMethod("execute", PrintWriter.class, PrintWriter.class, String[].class);
    PrintWriter log = new PrintWriter(System.err, true, UTF_8);
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = statements.readLine(); line != null; line = statements.readLine()) {
      int status = (int) execute.invoke(null, log, log, line.split("\t", -1));
      if (status != 0) {
        System.exit(status);
      }
      System.out.println(Session.DONE + 0);
    }
  }
}

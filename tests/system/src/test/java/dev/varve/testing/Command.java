package dev.varve.testing;

import dev.varve.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** What a command printed, and how it ended. */
public record Command(int status, String out, String err) {
  public static Command varve(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    int status = Main.execute(new PrintWriter(out), new PrintWriter(err), words);
    return new Command(status, out.toString(), err.toString());
  }
}

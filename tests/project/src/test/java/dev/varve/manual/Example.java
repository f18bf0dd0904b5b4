package dev.varve.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.Main;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;

/**
 * A varve command as the manual or the help writes it.
 *
 * @param command without the program's name, a redirection or a comment
 * @param file that takes its output, or null
 */
record Example(String command, String file) {
  private static final Pattern LINE =
      Pattern.compile(
          "^(?:\\$ | +)?(?:[./]*/)?varve (?<command>[-a-z].*?)(?: > (?<file>[\\w.]+))?(?: +#.*|"
              + " {2,}\\(.*)?$",
          Pattern.MULTILINE);

  /** What a command printed, and how it ended. */
  record Result(int status, String out, String err) {}

  static List<Example> in(String text) {
    Matcher line = LINE.matcher(text.replaceAll(" *\\\\\n *", " "));
    return line.results().map(found -> new Example(found.group(1), found.group(2))).toList();
  }

  static List<Example> on(Page page) {
    return in(String.join("", page.blocks()));
  }

  static Example of(String command) {
    return new Example(command, null);
  }

  String[] arguments() {
    StringMatcherFactory matchers = StringMatcherFactory.INSTANCE;
    return new StringTokenizer(command, matchers.splitMatcher(), matchers.quoteMatcher())
        .getTokenArray();
  }

  /** Runs it in the working folder, and answers yes if it asks. */
  Result run() throws IOException {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    InputStream keyboard = System.in;
    System.setIn(new ByteArrayInputStream("yes\n".getBytes(UTF_8)));
    try {
      int status = Main.execute(new PrintWriter(out), new PrintWriter(err), arguments());
      if (file != null) {
        Files.writeString(Path.of(file), out.toString());
      }
      return new Result(status, out.toString(), err.toString());
    } finally {
      System.setIn(keyboard);
    }
  }

  @Override
  public String toString() {
    return "varve " + command;
  }
}

package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code varve} command. */
@Command(
    name = "varve",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description =
        "Turns a database's change data into lakehouse tables: a mirror, its history and a"
            + " changelog.",
    subcommands = {
      InitCommand.class,
      RunCommand.class,
      QueryCommand.class,
      StatusCommand.class,
      ReportCommand.class,
      ExplainCommand.class,
      VerifyCommand.class,
      RetryCommand.class,
      RebuildCommand.class,
      EraseCommand.class,
      MaintainCommand.class,
      DetachCommand.class,
      DbtCommand.class,
      CompletionCommand.class,
      CommandLine.HelpCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  varve run --from examples/products --lake lake --key id --time transaction_time",
      "  varve query --lake lake --as-of 2022-11-03 \"select * from products\"",
      "",
      "Exit status: 0 done; 1 a table stopped, a file is unread or a check failed;",
      "2 wrong command or settings; 3 done, with new rejects."
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(execute(writer(FileDescriptor.out), writer(FileDescriptor.err), arguments));
  }

  /** Runs a command, and returns its exit code. */
  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    try {
      return new CommandLine(new Main())
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler((mistake, given) -> refuse(mistake, err))
          .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure, err))
          .execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    } catch (OutOfMemoryError e) {
      err.println("varve: The Java heap is full. Give the run more with --memory.");
      return ExitStatus.FAILED.code();
    } finally {
      out.flush();
      err.flush();
    }
  }

  private static int refuse(ParameterException mistake, PrintWriter err) {
    List<String> near =
        mistake instanceof UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    err.printf(
        "varve: %s. %s%n",
        mistake.getMessage(),
        near.isEmpty()
            ? "See '" + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help'."
            : "Did you mean '" + near.get(0) + "'?");
    return ExitStatus.WRONG_SETTINGS.code();
  }

  private static int fail(Exception failure, PrintWriter err) {
    LoggerFactory.getLogger(Main.class).debug("Failed", failure);
    err.println("varve: " + Terminal.safe(VarveException.describe(failure)));
    return (failure instanceof VarveException known ? known.status() : ExitStatus.FAILED).code();
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(
        new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "varve "
            + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
      };
    }
  }
}

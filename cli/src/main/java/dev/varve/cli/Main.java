package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.pipeline.run.WarmUp;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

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
    footerHeading = "%nExamples:%n",
    footer = {
      "  varve run --from examples/products --lake lake --key id --time transaction_time",
      "  varve query --lake lake --as-of 2022-11-03 \"select * from products\"",
      "",
      "Exit status: 0 done; 1 a table stopped, a file is unread or a check failed;",
      "2 wrong command or settings; 3 done, with new rejects."
    })
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          InitCommand.class,
          RunCommand.class,
          QueryCommand.class,
          StatusCommand.class,
          ReportCommand.class,
          ExplainCommand.class,
          VerifyCommand.class,
          RetryCommand.class,
          RetractCommand.class,
          RebuildCommand.class,
          ImportCommand.class,
          EraseCommand.class,
          DropCommand.class,
          MaintainCommand.class,
          RecoverCommand.class,
          DetachCommand.class,
          DbtCommand.class,
          CompletionCommand.class,
          CommandLine.HelpCommand.class);

  private Main() {}

  public static void main(String[] arguments) {
    PrintWriter out = writer(FileDescriptor.out);
    PrintWriter err = writer(FileDescriptor.err);
    System.exit(WarmUp.during(() -> execute(out, err, arguments)));
  }

  /** Runs a command, and returns its exit code. */
  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    try {
      return commandLine(arguments)
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler(new Failures(err))
          .setExecutionExceptionHandler(new Failures(err))
          .execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    } catch (OutOfMemoryError e) {
      err.println("varve: " + VarveException.describe(e));
      return ExitStatus.FAILED.code();
    } finally {
      out.flush();
      err.flush();
    }
  }

  /**
   * Reading a command's flags by reflection is slow, so those that cannot be meant are left out.
   */
  public static CommandLine commandLine(String... arguments) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(LakeCommand.class::isAssignableFrom)
            .filter(
                type ->
                    arguments.length > 0
                        && type.getAnnotation(Command.class).name().equals(arguments[0]))
            .toList();
    CommandLine varve = new CommandLine(new Main());
    // A method reference would keep CommandLine out of the start-up archive.
    for (Class<?> command : named.isEmpty() ? COMMANDS : named) {
      varve.addSubcommand(command);
    }
    return varve;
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

package dev.varve.internal.command.verify;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Finding.Check;
import dev.varve.VarveException;
import dev.varve.internal.command.verify.Findings.Fault;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.state.changelog.MissingFile;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Checks that the files that a table names exist. */
final class FileCheck {
  private FileCheck() {}

  /** Returns whether the table can be read. */
  @CanIgnoreReturnValue
  static boolean run(Table table, Findings findings) {
    List<DataFile> files;
    try {
      files = table.files();
    } catch (RuntimeException e) {
      findings.add(
          Check.FILES,
          "Cannot list the files of %s: %s".formatted(table.name(), VarveException.describe(e)));
      return false;
    }
    List<String> missing = new ArrayList<>();
    List<String> resized = new ArrayList<>();
    for (DataFile file : files) {
      OptionalLong bytes = file.handle().presentBytes();
      if (bytes.isEmpty() || bytes.getAsLong() != file.bytes()) {
        (bytes.isEmpty() ? missing : resized).add(file.handle().toString());
      }
    }
    files.stream()
        .flatMap(file -> file.deadRowFiles().stream())
        .distinct()
        .filter(file -> file.presentBytes().isEmpty())
        .forEach(file -> missing.add(file.toString()));
    findings.add(
        new Fault(Check.FILES, table.name() + " names", "file", "that cannot be found"), missing);
    findings.add(
        new Fault(Check.FILES, table.name() + " has", "file", "of another size than was written"),
        resized);
    boolean sound = missing.isEmpty() && resized.isEmpty();
    if (!sound) {
      findings.note(table.name() + ": " + MissingFile.remedy(table.name()));
    }
    return sound;
  }
}

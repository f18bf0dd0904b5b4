package dev.varve.imports;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.ImportOptions;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.testing.Folders;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.List;

/** A story whose table main.items gets another pipeline's history. */
abstract class ImportStory extends Story {
  static final String VERSIONS = "id,v,since,until";

  /** Writes a file outside the source, and gives its path. */
  @CanIgnoreReturnValue
  String export(String name, String... lines) {
    Path file = folder.resolve(name);
    Folders.write(file, String.join("\n", lines) + "\n");
    return file.toString();
  }

  static ImportOptions of(String... files) {
    return ImportOptions.of(List.of(files), "since", "until");
  }

  @CanIgnoreReturnValue
  TableReport take(ImportOptions options) {
    return sound(varve().importHistory("items", options));
  }

  String refusal(ImportOptions options) {
    RunReport report = varve().importHistory("items", options);
    assertThat(report.exitStatus()).isEqualTo(ExitStatus.FAILED);
    return problems(report);
  }

  void retract(String file, boolean undo) {
    sound(varve().retract("items", RetractOptions.of("import:" + file).withUndo(undo)));
  }

  static String notes(TableReport report) {
    return String.join("\n", report.notes());
  }
}

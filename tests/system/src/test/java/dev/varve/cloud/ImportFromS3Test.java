package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.ImportOptions;
import dev.varve.RunReport;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ImportFromS3Test {
  @Test
  void aPrefixAndASingleObjectAreImportedOnce() {
    Estate estate =
        new Estate()
            .put("export/a.csv", "id,v,since,until\n1,a,2024-03-01,2024-03-02\n")
            .put("export/b.csv", "id,v,since,until\n1,b,2024-03-02,\n")
            .put("export/_SUCCESS", "")
            .with("source.path", "raw");
    String export = "s3://" + estate.raw + "/dms/export";

    assertThat(importedFiles(estate, export)).isEqualTo(2);
    assertThat(importedFiles(estate, export + "/b.csv")).isZero();
    assertThat(estate.query("select v from items__history order by _valid_from"))
        .containsExactly("a", "b");
  }

  private static long importedFiles(Estate estate, String location) {
    RunReport report =
        estate
            .varve()
            .importHistory("items", ImportOptions.of(List.of(location), "since", "until"));
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
    return report.tables().get(0).files();
  }
}

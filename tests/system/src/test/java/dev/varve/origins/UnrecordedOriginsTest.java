package dev.varve.origins;

import static dev.varve.origins.Connector.NORTH;
import static dev.varve.origins.Connector.SOUTH;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Installed;
import dev.varve.testing.Story;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Release 0.1.0 recorded no origins. */
@Tag("slow")
class UnrecordedOriginsTest extends Story {
  @Test
  void itsTablesLearnTheirOriginsFromLaterEvents() throws Exception {
    String flattened =
        "{\"id\":%d,\"__op\":\"c\",\"__table\":\"users\",\"__source_ts_ms\":1709251200000}";
    table("key: id");
    file("a.json", NORTH.snapshot(1, "n", 1, 2));
    file("hr/users/a.json", flattened.formatted(1));
    Process release =
        new ProcessBuilder(
                Installed.variable("VARVE_FORMAT_1", "install-releases"),
                "run",
                "-c",
                pipeline.settingsFile().toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(release.getInputStream().readAllBytes(), UTF_8);
    assertThat(release.waitFor()).as(output).isZero();

    file("b.json", SOUTH.insert(2, 1, "s"));
    file("hr/users/b.json", flattened.formatted(2));
    assertThat(failingRun())
        .contains("two origins, north:", "give main.users the setting \"from: ['hr.users']\"");

    pipeline.settings(
        "defaults: {key: id}\n"
            + "tables: {shop.orders: {from: ['*.public.orders']}, main.users: {from: [hr.users]}}");
    assertThat(pipeline.run().tables().stream().flatMap(table -> table.notes().stream()))
        .anyMatch(note -> note.contains("may take over the rows of public.orders"));
    assertThat(pipeline.tables().lines("main.users", "id")).containsExactly("1", "2");

    file("c.json", NORTH.forTable("items").insert(3, 1, "i"));
    run();
    assertThat(pipeline.tables().lines("shop.orders", "_shard", "id", "v"))
        .containsExactly("north | 1 | n", "north | 2 | n", "south | 1 | s");
    assertVerified();
  }
}

package dev.varve.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.testing.Command;
import dev.varve.testing.Pipeline;
import java.util.stream.Stream;

/** What a command printed, and how it ended. */
record Shell(int status, String out, String err) {
  /** Runs a command that is told of the lake, and of nothing else. */
  static Shell varve(Pipeline pipeline, String... arguments) {
    Command result =
        Command.varve(
            Stream.concat(Stream.of(arguments), Stream.of("--lake", pipeline.lakeFolder()))
                .toArray());
    return new Shell(result.status(), result.out(), result.err());
  }

  static Varve api(Pipeline pipeline) {
    return Varve.open(Settings.load(pipeline.settingsFile()));
  }

  JsonNode json() {
    return Json.read(out, JsonNode.class);
  }
}

package dev.varve.truth;

import static dev.varve.testing.Command.varve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.testing.Command;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import dev.varve.truth.Bucket.File;
import dev.varve.truth.Bucket.View;
import dev.varve.truth.Database.State;
import dev.varve.truth.Operator.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Runs Varve on several stories. They are the tables of one source, and so share their runs. */
final class Trial {
  /** A table that transaction files also hold, and that the settings leave out. */
  static final String OTHER_TABLE = "audit";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MOST_ANSWERS = 5;

  private final Pipeline pipeline;
  private final List<Outcome> outcomes;
  private final Map<String, Object> tableSettings = new TreeMap<>();

  private Trial(Pipeline pipeline, List<Story> stories) {
    this.pipeline = pipeline;
    outcomes = stories.stream().map(Outcome::new).toList();
  }

  static List<Outcome> of(List<Story> stories, Pipeline pipeline) throws IOException {
    Trial trial = new Trial(pipeline, stories);
    int rounds = stories.stream().mapToInt(story -> story.views().size()).max().orElse(0);
    for (int round = 0; round < rounds; round++) {
      trial.play(round);
    }
    trial.outcomes.stream().filter(outcome -> outcome.failure().isEmpty()).forEach(trial::compare);
    return trial.outcomes;
  }

  private void play(int round) throws IOException {
    List<Outcome> open = new ArrayList<>();
    for (Outcome outcome : outcomes) {
      List<View> views = outcome.story().views();
      if (round < views.size() && outcome.failure().isEmpty()) {
        show(round == 0 ? Map.of() : views.get(round - 1).files(), views.get(round));
        open.add(outcome);
      }
    }
    List<String> flags = new ArrayList<>();
    for (int answers = 0; !open.isEmpty(); answers++) {
      if (answers > MOST_ANSWERS) {
        open.forEach(outcome -> outcome.fail("True answers do not end the questions."));
        return;
      }
      JsonNode report = run(open, round, flags);
      flags.clear();
      open.removeIf(
          outcome -> !respond(outcome, outcome.story().views().get(round), report, flags));
    }
  }

  private void show(Map<String, File> shown, View view) throws IOException {
    for (String path : shown.keySet()) {
      if (!view.files().containsKey(path)) {
        pipeline.remove(path);
      }
    }
    for (File file : view.files().values()) {
      if (!file.equals(shown.get(file.path()))) {
        Path path = pipeline.sourceFolder().resolve(file.path());
        Folders.create(path.getParent());
        Files.write(path, file.bytes().get());
        Files.setLastModifiedTime(path, FileTime.from(file.written()));
      }
    }
  }

  private JsonNode run(List<Outcome> open, int round, List<String> flags) throws IOException {
    for (Outcome outcome : open) {
      Story story = outcome.story();
      View view = story.views().get(round);
      Map<String, Object> settings = story.operator().settings(view);
      if (!settings.equals(tableSettings.put(outcome.table(), settings))) {
        outcome.note("Settings: " + JSON.writeValueAsString(settings));
      }
      outcome.note("Run after step " + view.step());
    }
    List<String> excluded = new ArrayList<>(List.of("*." + OTHER_TABLE));
    outcomes.stream()
        .filter(outcome -> !open.contains(outcome))
        .forEach(outcome -> excluded.add(outcome.table()));
    pipeline.settings(
        "exclude: %s\ntables: %s"
            .formatted(JSON.writeValueAsString(excluded), JSON.writeValueAsString(tableSettings)));
    List<String> words = new ArrayList<>(List.of("run", "--json"));
    words.addAll(flags);
    Command run = command(words);
    if (run.out().isEmpty()) {
      throw new AssertionError("varve %s failed: %s".formatted(words, run.err()));
    }
    return JSON.readTree(run.out());
  }

  /** Returns whether the table is to be run again. */
  private boolean respond(Outcome outcome, View view, JsonNode report, List<String> flags) {
    Story story = outcome.story();
    List<String> problems = new ArrayList<>();
    for (JsonNode problem : report.required("problems")) {
      if (view.files().keySet().stream().anyMatch(problem.asText()::contains)) {
        problems.add(problem.asText());
      }
    }
    for (JsonNode table : report.required("tables")) {
      if (table.required("table").asText().equals(outcome.table())) {
        table.required("notes").forEach(note -> outcome.note("  note: " + note.asText()));
        table.required("problems").forEach(problem -> problems.add(problem.asText()));
        if (table.required("rows_rejected").asLong() > 0 && !view.copying()) {
          outcome.fail("Rows of whole files were rejected.");
        }
      } else if (isStray(table.required("table").asText(), story)) {
        outcome.fail("Some input went to another table: " + table);
      }
    }
    if (problems.isEmpty()) {
      outcome.took(view);
      return false;
    }
    String message = String.join("\n", problems);
    outcome.asked(message);
    Optional<Answer> answer = story.operator().answer(message, view);

    if (story.clean() || answer.isEmpty()) {
      outcome.fail(
          (story.clean() ? "A clean pipeline was asked: " : "No answer is true: ") + message);
      return false;
    }
    outcome.gave(answer.get());
    if (answer.get() instanceof Operator.Flag flag) {
      flags.addAll(List.of(flag.name(), outcome.table()));
    } else if (answer.get() instanceof Operator.NewTable) {
      tableSettings.remove(story.table());
    } else if (answer.get() instanceof Operator.Arguments arguments) {
      Command command = command(arguments.words());
      outcome.note("  status %d: %s%s".formatted(command.status(), command.out(), command.err()));
    }
    return !(answer.get() instanceof Operator.Wait);
  }

  /** Whether a table is named after a story's, as one is that a file's folder has named. */
  private static boolean isStray(String table, Story story) {
    String name = story.table().substring(story.table().indexOf('.') + 1);
    return !table.equals(story.table()) && List.of(table.split("[^a-z0-9]")).contains(name);
  }

  private Command command(List<String> words) {
    List<String> all = new ArrayList<>(words);
    all.addAll(1, List.of("-c", pipeline.settingsFile().toString()));
    return varve(all.toArray());
  }

  private void compare(Outcome outcome) {
    Story story = outcome.story();
    List<Row> mirror = pipeline.tables().rows(outcome.table());
    List<Row> history = pipeline.tables().rows(outcome.table() + "__history");
    Map<Instant, State> told = story.evidence().toldBy(outcome.taken());
    outcome.comparedAt(told.size());
    Comparison.ofMirror(mirror, story.database().state())
        .or(() -> Comparison.ofHistory(history, told))
        .or(
            () ->
                story.evidence().rowsAreWhole()
                    ? Comparison.ofVersions(history, story.database())
                    : Optional.empty())
        .ifPresent(outcome::fail);
  }
}

package dev.varve.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode.OverwriteMode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.YamlFile;
import dev.varve.internal.pipeline.source.Source;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettingsTest {
  private static final Pattern LITERAL = Pattern.compile("\"([a-z][a-z_]*)\"");
  private static final String KAFKA = "{topics: t, properties: {bootstrap.servers: '127.0.0.1:1'}}";

  @Test
  void everyExampleIsAccepted() throws IOException {
    assertThat(Page.all().stream().flatMap(page -> page.blocks("yaml").stream()))
        .hasSizeGreaterThan(5)
        .allSatisfy(
            yaml -> {
              ObjectNode tree = read(yaml.replaceAll("\\$\\{\\w+}", "secret"));
              ObjectNode whole = tree.has("columns") ? Json.object().set("defaults", tree) : tree;
              assertThatCode(() -> check(whole)).doesNotThrowAnyException();
            });
  }

  /** The settings are found by asking Varve about each word that its code holds. */
  @Test
  void everySettingIsInTheReference() throws IOException {
    List<String> settings = settingsUnder("", wordsInCode());
    assertThat(settings)
        .contains(
            "engine",
            "spark.task_memory",
            "defaults.history.open_end",
            "source.kafka.registry.token",
            "source.database.slot");

    Page reference = Page.of("docs/reference/settings.md");
    List<String> pages =
        Stream.concat(Stream.of(reference), reference.links().stream().map(Page.Target::page))
            .distinct()
            .map(Page::text)
            .toList();
    assertThat(settings)
        // These are for tests and the benchmark, and so stay out of the manual.
        .filteredOn(setting -> !setting.startsWith("tuning.test_shortcuts."))
        .filteredOn(setting -> pages.stream().noneMatch(page -> describes(page, setting)))
        .as("settings that neither settings.md nor a page it links has in a table")
        .isEmpty();
  }

  /** The name is in the first cell of a table's row, and its groups are named on the same page. */
  private static boolean describes(String page, String setting) {
    String[] steps =
        setting.replaceFirst("^defaults\\.((mirror|changelog)\\.)?", "").split("\\.", -1);
    return Stream.of(steps).allMatch(step -> Pattern.compile(code(step)).matcher(page).find())
        && Pattern.compile("(?m)^\\| [^|]*" + code(steps[steps.length - 1])).matcher(page).find();
  }

  private static String code(String name) {
    return "`([\\w.]*\\.)?" + name + "[`.:]";
  }

  private static List<String> settingsUnder(String group, Set<String> words) {
    List<String> settings = new ArrayList<>();
    for (String word : words) {
      String name = group + word;
      if (!isUnknown(name)) {
        // Under a table's names stand columns, not settings.
        boolean isGroup = isUnknown(name + ".nonsense") && !name.endsWith(".names");
        settings.addAll(isGroup ? settingsUnder(name + ".", words) : List.of(name));
      }
    }
    return settings;
  }

  private static boolean isUnknown(String name) {
    ObjectNode tree = Json.object();
    if (name.startsWith("source.kafka.")) {
      tree.withObject("/source").set("kafka", read(KAFKA));
    }
    int last = name.lastIndexOf('.');
    String group = last < 0 ? "" : "/" + name.substring(0, last).replace('.', '/');
    tree.withObject(group, OverwriteMode.ALL, false).put(name.substring(last + 1), "x");
    try {
      check(tree);
      return false;
    } catch (VarveException e) {
      return e.getMessage().matches("Unknown setting '[^']*" + name + "'.*");
    }
  }

  /**
   * A source checks its own settings as it opens, and connects to nothing before its first round.
   */
  private static void check(ObjectNode tree) {
    Config config = Config.of(tree, Json.object(), Location.of(Path.of("")));
    if (!config.sourceKind().equals("path")) {
      Source.open(config, config.tuning(), RunOptions.defaults()).close();
    }
  }

  private static ObjectNode read(String yaml) {
    return YamlFile.read(new ByteArrayInputStream(yaml.getBytes(UTF_8)), "the example");
  }

  private static Set<String> wordsInCode() throws IOException {
    Set<String> words = new TreeSet<>();
    for (String module : List.of("core", "sources/kafka", "sources/database")) {
      try (Stream<Path> files = Files.walk(Page.CHECKOUT.resolve(module + "/src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          LITERAL.matcher(Files.readString(file)).results().forEach(at -> words.add(at.group(1)));
        }
      }
    }
    return words;
  }
}

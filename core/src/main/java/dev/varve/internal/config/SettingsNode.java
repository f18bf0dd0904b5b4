package dev.varve.internal.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A place in the settings. Reads values, and names the place when one is wrong. */
public record SettingsNode(String path, JsonNode value) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
  private static final Set<String> NOTHING = Set.of("", "~", "null");

  /** Marks one of those as text. Lakes record their settings, and there a bare one means unset. */
  private static final String QUOTED = "\0";

  /** How the tree holds a value that is text, whatever it looks like. */
  public static String quoted(String text) {
    return NOTHING.contains(text) ? QUOTED + text : text;
  }

  public SettingsNode get(String name) {
    requirePairs();
    return new SettingsNode(
        path.isEmpty() ? name : path + "." + name,
        value.isObject() ? value.path(name) : MissingNode.getInstance());
  }

  public boolean isSet() {
    return !value.isMissingNode()
        && !value.isNull()
        && !(value.isTextual() && NOTHING.contains(value.asText()));
  }

  /** Refuses any setting here that is not among the known ones. */
  public void allow(Collection<String> known) {
    for (String name : entries().keySet()) {
      if (!known.contains(name)) {
        throw VarveException.wrongSettings(
            "Unknown setting '%s'.%s", get(name).path, Names.suggestion(name, known));
      }
    }
  }

  /**
   * This place without one of its settings, which {@link #allow} then neither refuses nor offers.
   */
  SettingsNode without(String name) {
    return value instanceof ObjectNode pairs
        ? new SettingsNode(path, pairs.deepCopy().without(name))
        : this;
  }

  public void allow(String... known) {
    allow(List.of(known));
  }

  public Map<String, SettingsNode> entries() {
    requirePairs();
    Map<String, SettingsNode> entries = new LinkedHashMap<>();
    value.fieldNames().forEachRemaining(name -> entries.put(name, get(name)));
    return entries;
  }

  /** Text with each {@code ${NAME}} taken from the environment. */
  public Optional<String> text() {
    return isSet() ? verbatim().map(this::expand) : Optional.empty();
  }

  /** Whether it, or anything within it, has a {@code ${NAME}}. */
  boolean hasVariable() {
    return VARIABLE.matcher(value.toString()).find();
  }

  /** A user's name, a password or a token. An empty one is none, as templates often leave it. */
  public Optional<String> credential() {
    return text().filter(text -> !text.isEmpty());
  }

  /** Text in which even "null" is a word. */
  public Optional<String> verbatim() {
    if (value.isContainerNode()) {
      throw wrong("must be a single value");
    }
    if (value.isMissingNode() || value.isNull()) {
      return Optional.empty();
    }
    String text = value.asText();
    return Optional.of(
        NOTHING.stream().filter(word -> quoted(word).equals(text)).findAny().orElse(text));
  }

  /** A list; a single value is a list of one. */
  public List<String> list() {
    if (!value.isArray()) {
      return text().stream().toList();
    }
    return StreamSupport.stream(value.spliterator(), false)
        .flatMap(item -> new SettingsNode(path, item).verbatim().map(this::expand).stream())
        .toList();
  }

  /** Column names: a list, or one text with commas. */
  public List<String> names() {
    List<String> names =
        value.isArray()
            ? list()
            : text().stream().flatMap(t -> Stream.of(t.split(",", -1))).map(String::strip).toList();
    if (names.contains("") || names.stream().map(Names::fold).distinct().count() < names.size()) {
      throw wrong("must name each column once");
    }
    return names;
  }

  public Map<String, String> textMap() {
    Map<String, String> map = new LinkedHashMap<>();
    entries().forEach((name, node) -> node.text().ifPresent(text -> map.put(name, text)));
    return map;
  }

  public <E extends Enum<E>> Optional<E> choice(Class<E> type) {
    return text().map(word -> choice(type, word));
  }

  public <E extends Enum<E>> E choice(Class<E> type, String word) {
    List<String> words = Stream.of(type.getEnumConstants()).map(e -> Names.fold(e.name())).toList();
    int index = Names.indexOf(words, word.strip());
    if (index < 0) {
      throw wrong("cannot be '" + word + "'. Choose from: " + String.join(", ", words));
    }
    return type.getEnumConstants()[index];
  }

  /** Parses the text; {@code expected} says what to write when the parser refuses it. */
  public <T> Optional<T> parse(Function<String, T> parser, String expected) {
    Optional<String> text = text();
    try {
      return text.map(String::strip).map(parser);
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      throw wrong("cannot be '" + text.orElse("") + "'. Write " + expected);
    }
  }

  public Optional<Duration> duration() {
    return parse(Quantities::duration, "a duration such as 30s, 10m, 2h or 7d");
  }

  public Optional<Long> size() {
    return parse(Quantities::bytes, "a size such as 512MB or 2GB");
  }

  public Optional<Long> number(long least) {
    Optional<Long> number = parse(Long::parseLong, "a whole number");
    if (number.isPresent() && number.get() < least) {
      throw wrong("must be at least " + least);
    }
    return number;
  }

  public VarveException wrong(String problem) {
    return VarveException.wrongSettings(
        "The setting '%s' %s%s", path, problem, problem.matches(".*[.?]") ? "" : ".");
  }

  private void requirePairs() {
    if (isSet() && !value.isObject()) {
      throw wrong("must hold 'name: value' pairs, with a space after each colon");
    }
  }

  private String expand(String text) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              String found = System.getenv(match.group(1));
              if (found == null) {
                throw wrong(
                    "needs the environment variable " + match.group(1) + ", which is not set");
              }
              return Matcher.quoteReplacement(found);
            });
  }
}

package dev.varve.internal.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedReader;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserException;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads a settings file into a tree whose every scalar is text, exactly as it was written. */
public final class YamlFile {
  private static final int MAX_ALIASES = 10_000;
  private static final int MAX_VALUES = 2_000_000;
  private static final int MAX_DEPTH = 50;
  private static final int MAX_CHARACTERS = 16 << 20;

  /**
   * A typographic space, quote, dash or colon at a place in a bare value where YAML's own would be
   * punctuation. To YAML it is text, so the value would silently be another, or a password would
   * become part of a name that messages show. Each match ends with that character.
   */
  private static final Pattern NEEDS_QUOTES =
      Pattern.compile(
          "(?:^|:|^-)%1$s|%1$s(?=$| *#)|^[\\u2018\\u2019\\u201C-\\u201E]|^[\\u2010-\\u2015\\u2022\\u2212](?= )|^[a-z_.]*[\\uFF0C\\uFF1A\\uFF3B\\uFF5B]"
              .formatted("[\\p{Zs}\\u200B\\u2060\\uFEFF&&[^ ]]"));

  private YamlFile() {}

  public static ObjectNode read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (NoSuchFileException e) {
      throw VarveException.wrongSettings("The settings file %s does not exist.", file);
    } catch (IOException e) {
      throw unreadable(file.toString(), e);
    }
  }

  /** Messages call the stream {@code file}. */
  public static ObjectNode read(InputStream in, String file) {
    try {
      String text = IOUtils.toString(new BoundedReader(new UnicodeReader(in), MAX_CHARACTERS + 1));
      if (text.length() > MAX_CHARACTERS) {
        throw new YAMLException("it passes the limit of " + MAX_CHARACTERS + " characters");
      }
      Object document = requireNonNullElse(parser().load(text), Map.of());
      checkSize(document, 0, new AtomicInteger());
      if (Json.tree(document) instanceof ObjectNode tree) {
        return tree;
      }
      throw VarveException.wrongSettings(
          "%s must hold settings such as 'source:' and 'lake:'.", file);
    } catch (MarkedYAMLException e) {
      throw VarveException.wrongSettings("%s, %s. Correct the YAML there.", file, problem(e));
    } catch (IOException | YAMLException e) {
      throw unreadable(file, e);
    }
  }

  /** A missing colon, quote or bracket is noticed on a later line than it is missing from. */
  private static String problem(MarkedYAMLException e) {
    int line = e.getProblemMark().getLine();
    Mark start = e.getContextMark();
    String context =
        start == null || start.getLine() == line
            ? ""
            : ", %s that starts on line %d".formatted(e.getContext(), start.getLine() + 1);
    // What looks like an alias may be part of a password.
    String problem = e.getProblem().replaceFirst("(undefined alias) .*", "$1");
    return "line %d: %s%s".formatted(line + 1, problem, context);
  }

  private static VarveException unreadable(String file, Exception cause) {
    return VarveException.wrongSettings(
        "Cannot read %s as UTF-8 YAML: %s", file, VarveException.describe(cause));
  }

  /** Aliases can make a small file stand for a vast or endless tree. */
  private static void checkSize(Object value, int depth, AtomicInteger values) {
    if (depth > MAX_DEPTH || values.incrementAndGet() > MAX_VALUES) {
      throw new YAMLException("its aliases expand past the limit of " + MAX_VALUES + " values");
    }
    if (value instanceof Map<?, ?> map) {
      map.values().forEach(child -> checkSize(child, depth + 1, values));
    } else if (value instanceof List<?> list) {
      list.forEach(child -> checkSize(child, depth + 1, values));
    }
  }

  private static Yaml parser() {
    LoaderOptions options = new LoaderOptions();
    options.setAllowDuplicateKeys(false);
    options.setMaxAliasesForCollections(MAX_ALIASES);
    options.setNestingDepthLimit(MAX_DEPTH);
    options.setCodePointLimit(MAX_CHARACTERS);
    // YAML's own guesses would turn a column called "no" into false, and NULL into nothing.
    Resolver textOnly =
        new Resolver() {
          @Override
          protected void addImplicitResolvers() {
            addImplicitResolver(Tag.MERGE, MERGE, "<");
          }
        };
    DumperOptions unused = new DumperOptions();
    return new Yaml(new QuoteKeeper(options), new Representer(unused), unused, options, textOnly);
  }

  /** Tells a setting in quotes from a bare one, which may mean that it is not set. */
  private static final class QuoteKeeper extends SafeConstructor {
    QuoteKeeper(LoaderOptions options) {
      super(options);
    }

    @Override
    protected String constructScalar(ScalarNode node) {
      String text = super.constructScalar(node);
      Matcher found = NEEDS_QUOTES.matcher(text);
      // A single character can be meant, as a delimiter for one.
      if (node.isPlain() && text.length() > 1 && found.find()) {
        char odd = text.charAt(found.end() - 1);
        String problem =
            "found a %s (U+%04X), which needs straight quotes around its value, or the plain character in its place"
                .formatted(Names.fold(Character.getName(odd)), (int) odd);
        throw new ParserException(null, null, problem, node.getStartMark());
      }
      return text;
    }

    @Override
    protected void constructMapping2ndStep(MappingNode node, Map<Object, Object> mapping) {
      super.constructMapping2ndStep(node, mapping);
      for (NodeTuple pair : node.getValue()) {
        if (pair.getValueNode() instanceof ScalarNode value && !value.isPlain()) {
          mapping.put(constructObject(pair.getKeyNode()), SettingsNode.quoted(value.getValue()));
        }
      }
    }
  }
}

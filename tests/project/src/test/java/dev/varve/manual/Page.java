package dev.varve.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.text.TextContentRenderer;

/** A page of the manual. */
record Page(Path file) {
  static final Path CHECKOUT = Path.of(System.getProperty("varve.checkout")).normalize();

  static Page of(String path) {
    return new Page(CHECKOUT.resolve(path));
  }

  static List<Page> all() throws IOException {
    try (Stream<Path> docs = Files.walk(CHECKOUT.resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CHANGELOG.md", "deploy/README.md").map(Page::of),
              docs.sorted().map(Page::new).filter(Page::isMarkdown))
          .toList();
    }
  }

  boolean isMarkdown() {
    return file.toString().endsWith(".md");
  }

  String text() {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> blocks() {
    return nodes(FencedCodeBlock.class).map(FencedCodeBlock::getLiteral).toList();
  }

  List<String> blocks(String language) {
    return nodes(FencedCodeBlock.class)
        .filter(block -> block.getInfo().equals(language))
        .map(FencedCodeBlock::getLiteral)
        .toList();
  }

  /** The blocks in a language, by the heading that they stand under. */
  Map<String, List<String>> blocksByHeading(String language) {
    Map<String, List<String>> blocks = new LinkedHashMap<>();
    String heading = "";
    for (Node node : nodes(Node.class).toList()) {
      if (node instanceof Heading) {
        heading = TextContentRenderer.builder().build().render(node).strip();
      } else if (node instanceof FencedCodeBlock block && block.getInfo().equals(language)) {
        blocks.computeIfAbsent(heading, first -> new ArrayList<>()).add(block.getLiteral());
      }
    }
    return blocks;
  }

  /** A link within the checkout; the anchor is empty where it has none. */
  record Target(Page page, String anchor) {}

  List<Target> links() {
    return Stream.concat(
            nodes(Link.class).map(Link::getDestination),
            nodes(Image.class).map(Image::getDestination))
        .filter(link -> !link.contains("://"))
        .map(link -> (link + "#").split("#", -1))
        .map(
            parts ->
                new Target(
                    parts[0].isEmpty() ? this : new Page(file.resolveSibling(parts[0]).normalize()),
                    parts[1]))
        .toList();
  }

  /** As GitHub makes them from the headings. */
  List<String> anchors() {
    TextContentRenderer plain = TextContentRenderer.builder().build();
    return nodes(Heading.class)
        .map(heading -> plain.render(heading).strip().toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Override
  public String toString() {
    return CHECKOUT.relativize(file).toString();
  }

  private <T> Stream<T> nodes(Class<T> type) {
    List<Node> nodes = new ArrayList<>();
    collect(Parser.builder().build().parse(text()), nodes);
    return nodes.stream().filter(type::isInstance).map(type::cast);
  }

  private static void collect(Node node, List<Node> nodes) {
    nodes.add(node);
    for (Node child = node.getFirstChild(); child != null; child = child.getNext()) {
      collect(child, nodes);
    }
  }
}

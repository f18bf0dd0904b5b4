package dev.varve.architecture;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** The pom.xml in a folder of the checkout. */
record Pom(String folder) {
  static final Path CHECKOUT = Path.of(System.getProperty("varve.checkout")).normalize();
  static final Pom ROOT = new Pom("");

  /** The folders of the modules that are shipped. */
  static List<String> productModules() {
    return ROOT.texts("project/modules/module").stream()
        .filter(module -> !module.startsWith("tests/"))
        .toList();
  }

  String artifact() {
    return texts("project/artifactId").get(0);
  }

  List<String> dependencies() {
    return texts("project/dependencies/dependency/artifactId");
  }

  /** The text of each element at a path such as {@code project/modules/module}. */
  List<String> texts(String path) {
    String inAnyNamespace = path.replaceAll("\\w+", "*[local-name()='$0']");
    InputSource file =
        new InputSource(CHECKOUT.resolve(folder).resolve("pom.xml").toUri().toString());
    try {
      NodeList nodes =
          (NodeList)
              XPathFactory.newInstance()
                  .newXPath()
                  .evaluate(inAnyNamespace, file, XPathConstants.NODESET);
      return IntStream.range(0, nodes.getLength())
          .mapToObj(i -> nodes.item(i).getTextContent())
          .toList();
    } catch (XPathExpressionException e) {
      throw new IllegalStateException("Cannot read " + file.getSystemId(), e);
    }
  }
}

package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The tutorial and the worked examples print what the manual shows. */
class WorkedExamplesTest {
  private static final Page TUTORIAL = Page.of("docs/tutorial.md");

  @BeforeEach
  void clearDesk() throws IOException {
    Desk.clear();
  }

  @Test
  void tutorial() throws Exception {
    replay(TUTORIAL.blocks("console"));
  }

  /** The examples under one heading share a folder, which begins with the page's first settings. */
  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("sections")
  void workedExample(Page page, String heading) throws Exception {
    Desk.write("varve.yaml", page.blocks("yaml").get(0));
    replay(page.blocksByHeading("console").get(heading));
  }

  static List<Arguments> sections() throws IOException {
    List<Arguments> sections = new ArrayList<>();
    for (Page page : Page.all()) {
      if (!page.equals(TUTORIAL)) {
        for (String heading : page.blocksByHeading("console").keySet()) {
          sections.add(Arguments.of(page, heading));
        }
      }
    }
    return sections;
  }

  private static void replay(List<String> blocks) throws IOException, InterruptedException {
    assertThat(blocks).isNotEmpty();
    for (String block : blocks) {
      new Transcript(block).replay();
    }
  }
}

package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinksTest {
  @ParameterizedTest
  @MethodSource("dev.varve.manual.Page#all")
  void everyLinkLeadsSomewhere(Page page) {
    for (Page.Target link : page.links()) {
      assertThat(link.page().file()).as("a link of %s", page).exists();
      if (!link.anchor().isEmpty()) {
        assertThat(link.page().anchors()).as("%s, from %s", link, page).contains(link.anchor());
      }
    }
  }

  @Test
  void everyPageIsWithinTwoLinksOfTheReadme() throws IOException {
    assertThat(Page.all())
        .isSubsetOf(withLinked(Page.of("README.md")).flatMap(LinksTest::withLinked).toList());
  }

  private static Stream<Page> withLinked(Page page) {
    return Stream.concat(
        Stream.of(page), page.links().stream().map(Page.Target::page).filter(Page::isMarkdown));
  }
}

package dev.varve.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
  void readmeLeadsToEveryPage() throws IOException {
    Page readme = Page.of("README.md");
    assertThat(Page.all())
        .filteredOn(page -> !page.equals(readme))
        .isSubsetOf(readme.links().stream().map(Page.Target::page).toList());
  }
}

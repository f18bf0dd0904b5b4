package dev.varve.benchmark.reloads;

/** What can be run alone. */
enum Part {
  MIRROR("mirror"),
  HISTORY("history"),
  SPARK("history, warm Spark"),
  SHUFFLED("mirror, shuffled"),
  MEMORY("mirror, `--memory 2GB`"),
  DAILY("1% changed each day"),
  UNCHANGED("nothing changed");

  private final String title;

  Part(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}

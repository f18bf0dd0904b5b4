package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.base.util.Cores;
import dev.varve.internal.config.CsvSettings;
import dev.varve.internal.config.Shortcuts;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Has the stretches of one file parsed side by side, and takes their messages in order. */
public final class Stretches {
  /** Enough to keep other threads busy while the one that takes messages ends a chunk of them. */
  private static final int AHEAD = 6;

  /** Hands a parsed stretch on. */
  interface Parsed {
    void take() throws IOException;
  }

  private final Cores cores;
  private final Shortcuts shortcuts;
  private final CsvSettings csv;
  private final Deque<CompletableFuture<Parsed>> ahead = new ArrayDeque<>();

  public Stretches(Cores cores, Shortcuts shortcuts, CsvSettings csv) {
    this.csv = csv;
    this.cores = cores;
    this.shortcuts = shortcuts;
  }

  /** About how long a stretch is. */
  int bytes() {
    return shortcuts.stretchBytes();
  }

  /** How the file is read if it turns out to be delimited text. */
  CsvSettings csv() {
    return csv;
  }

  boolean triesPlainJson() {
    return shortcuts.allow(Shortcuts.Shortcut.PLAIN_JSON);
  }

  void add(Supplier<Parsed> parsing) throws IOException {
    ahead.add(cores.start(parsing));
    takeAllBut(cores.count() == 1 ? 1 : AHEAD);
  }

  /** Parses on this thread, which is all that a small file needs, and takes all that is left. */
  void addLast(Supplier<Parsed> parsing) throws IOException {
    ahead.add(CompletableFuture.completedFuture(parsing.get()));
    takeAllBut(0);
  }

  private void takeAllBut(int left) throws IOException {
    while (ahead.size() > left) {
      Cores.await(ahead.remove()).take();
    }
  }
}

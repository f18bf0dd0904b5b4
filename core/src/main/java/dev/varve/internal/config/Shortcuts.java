package dev.varve.internal.config;

import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The shortcuts around the general way to read a file, and around folding every event of every key.
 * All are on, unless a test or the benchmark turns some off, as in {@code tuning: {test_shortcuts:
 * {off: [seeds]}}} or {@code off: all}. That is no setting for users. It travels with the settings
 * so that runs in one process do not affect each other.
 *
 * @param smallLoadRows a load with no more rows is folded with its changes, since that costs less
 *     than telling its changed keys from the others. So are as many changes without a load
 * @param stretchBytes how much of a text file one thread parses at a time
 */
public record Shortcuts(Set<Shortcut> on, long smallLoadRows, int stretchBytes)
    implements Serializable {
  public static final Shortcuts ALL = new Shortcuts(Set.of(Shortcut.values()), 5000, 1 << 18);

  static final String SETTING = "test_shortcuts";

  /** See docs/concepts/reading-text.md for the first three, and merge-plans.md for the others. */
  public enum Shortcut {
    /** Plain records of CSV are split in parallel, without FastCSV. */
    PLAIN_CSV,
    /** Plain values of CSV are parsed as they are split, and SQL does not check them again. */
    TEXT_FORMS,
    /** Lines of JSON are tried with {@code PlainJson} before Jackson. */
    PLAIN_JSON,
    COPY_LOAD,
    SPLICE_COLUMNS,
    COPY_UNCHANGED_KEYS,
    SINGLE_CHANGES,
    SEEDS,
    CONFIRMED_KEYS,
    KEYS_ONLY
  }

  static Shortcuts of(SettingsNode node) {
    node.allow("off", "small_load_rows", "stretch_bytes");
    SettingsNode off = node.get("off");
    Set<Shortcut> on = EnumSet.allOf(Shortcut.class);
    if (off.names().equals(List.of("all"))) {
      on.clear();
    } else {
      off.names().forEach(word -> on.remove(off.choice(Shortcut.class, word)));
    }
    return new Shortcuts(
        Set.copyOf(on),
        node.get("small_load_rows").number(0).orElse(ALL.smallLoadRows),
        node.get("stretch_bytes").number(16).map(Math::toIntExact).orElse(ALL.stretchBytes));
  }

  public boolean allow(Shortcut shortcut) {
    return on.contains(shortcut);
  }
}

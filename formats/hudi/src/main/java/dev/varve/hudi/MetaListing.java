package dev.varve.hudi;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.store.StoredFile;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A listing of a table's {@code .hoodie} folder. Files that were written during the listing may be
 * missing.
 */
final class MetaListing {
  static final String ENTRIES = TableFolder.META + "/varve/commits/";
  static final String INTENTS = TableFolder.META + "/varve/intents/";
  static final String METADATA_TABLE = TableFolder.META + "/metadata/";
  static final String NEW_TIMELINE = TableFolder.META + "/timeline/";

  private static final Pattern ENTRY = Pattern.compile(Pattern.quote(ENTRIES) + "(\\d+)\\.json");
  private static final Pattern INTENT = Pattern.compile(Pattern.quote(INTENTS) + "(\\d+)");
  private static final Pattern STEP =
      Pattern.compile("\\.hoodie/(?:timeline/)?(\\d{14,})(?:_\\d+)?\\.([a-z]+)(\\.[a-z]+)?");
  private static final Set<String> WRITES = Set.of("commit", "replacecommit", "deltacommit");

  /** A file of the timeline: one state of one action. */
  record Step(String path, String instant, String action, boolean completed) {
    /** Whether it completes an action that wrote rows. */
    boolean isWrite() {
      return completed && WRITES.contains(action);
    }
  }

  private final NavigableMap<String, StoredFile> files;
  private final NavigableMap<Long, StoredFile> entries = new TreeMap<>();
  private final List<String> intents = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();

  MetaListing(NavigableMap<String, StoredFile> files) {
    this.files = files;
    files.forEach(this::take);
  }

  static String entryPath(long number) {
    return ENTRIES + StringUtils.leftPad(Long.toString(number), 12, '0') + ".json";
  }

  /** The journal's entries by number. That of an expired commit is empty. */
  NavigableMap<Long, StoredFile> entries() {
    return entries;
  }

  /** The instants that writers have reserved, and not yet published or given up. */
  List<String> intents() {
    return intents;
  }

  List<Step> steps() {
    return steps;
  }

  /** The completed instants that wrote rows, whoever made them. */
  Set<String> writes() {
    return steps.stream().filter(Step::isWrite).map(Step::instant).collect(toSet());
  }

  Optional<String> oldestSavepoint() {
    return steps.stream()
        .filter(step -> step.action().equals("savepoint"))
        .map(Step::instant)
        .min(String::compareTo);
  }

  /** The latest instant that is in use; empty text if there is none. */
  String newestInstant() {
    return Stream.concat(intents.stream(), steps.stream().map(Step::instant))
        .reduce("", Instants::later);
  }

  boolean hasProperties() {
    return files.containsKey(TableFolder.PROPERTIES);
  }

  boolean hasNewTimeline() {
    return steps.stream().anyMatch(step -> step.path().startsWith(NEW_TIMELINE));
  }

  /** The files of Hudi's index of files, which another writer may have made. */
  List<String> metadataTable() {
    return files.keySet().stream().filter(path -> path.startsWith(METADATA_TABLE)).toList();
  }

  private void take(String path, StoredFile file) {
    Matcher entry = ENTRY.matcher(path);
    Matcher intent = INTENT.matcher(path);
    Matcher step = STEP.matcher(path);
    if (entry.matches()) {
      entries.put(Long.valueOf(entry.group(1)), file);
    } else if (intent.matches()) {
      intents.add(intent.group(1));
    } else if (step.matches()) {
      // A plain commit in flight is the only file whose name lacks the action.
      boolean completed = step.group(3) == null && !step.group(2).equals("inflight");
      steps.add(new Step(path, step.group(1), step.group(2), completed));
    }
  }
}

package dev.varve.internal.pipeline.source;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What a run has to tell the user about one table. Repeats count once. */
public final class Remarks implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<String, String> pending = new TreeMap<>();
  private final Set<String> waitingLoads = new LinkedHashSet<>();
  private final Set<String> schemaChanges = new LinkedHashSet<>();

  private final Set<String> ifStaged = new LinkedHashSet<>();
  private final Map<String, Boolean> namesSought = new TreeMap<>();
  private final boolean dryRun;

  public Remarks() {
    this(false);
  }

  public Remarks(boolean dryRun) {
    this.dryRun = dryRun;
  }

  public boolean isDryRun() {
    return dryRun;
  }

  /** The start of a note on something that a run does: "Added", or in a dry run "Would add". */
  public String verb(String done, String toDo) {
    return dryRun ? "Would " + toDo : done;
  }

  public void note(String text) {
    notes.add(text);
  }

  /** A feed's note on what its batch does, which is not shown if the batch fails. */
  public void noteIfStaged(String text) {
    ifStaged.add(text);
  }

  /** Hands those notes over to a batch's remarks. */
  public void passStagedNotesTo(Remarks batch) {
    batch.notes.addAll(ifStaged);
    ifStaged.clear();
  }

  /** A note on a load that cannot be taken yet. */
  public void loadWaits(String text) {
    note(text);
    waitingLoads.add(text);
  }

  /** A note on a column that is new or has changed. */
  public void schemaChanged(String text) {
    note(text);
    schemaChanges.add(text);
  }

  public void addAll(Remarks other) {
    notes.addAll(other.notes);
    pending.putAll(other.pending);
    other.namesSought.forEach(this::nameSought);
    waitingLoads.addAll(other.waitingLoads);
    schemaChanges.addAll(other.schemaChanges);
  }

  /** Records whether the table has a column that a setting names. */
  public void nameSought(String name, boolean found) {
    namesSought.merge(name, found, Boolean::logicalOr);
  }

  public Map<String, Boolean> namesSought() {
    return Collections.unmodifiableMap(namesSought);
  }

  public List<String> waitingLoads() {
    return List.copyOf(waitingLoads);
  }

  public List<String> schemaChanges() {
    return List.copyOf(schemaChanges);
  }

  public void pending(String path, String reason) {
    pending.put(path, reason);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  /** The reason why each file could not be read. */
  public Map<String, String> pending() {
    return Collections.unmodifiableMap(pending);
  }

  /** Names the first few of a list that may be long. */
  public static String some(Collection<String> items) {
    int shown = 3;
    String first = items.stream().limit(shown).collect(joining(", "));
    return items.size() <= shown ? first : first + " and " + (items.size() - shown) + " more";
  }
}

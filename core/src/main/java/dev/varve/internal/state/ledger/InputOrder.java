package dev.varve.internal.state.ledger;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.util.DatedFolders;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * The order of inputs whose changes tie in all else: by their files' names, then by the dates of
 * their folders, and then by the versions of one file.
 */
public final class InputOrder {
  /** DMS counts a load's parts in hexadecimal. */
  private static final Pattern NUMBER = Pattern.compile("(?<=LOAD)[0-9A-F]{8}|\\d+");

  /**
   * Where an input comes. The rows of inputs in one place, such as a file and its copy in another
   * folder, go by their own places in the files.
   *
   * @param sortable the name, with each number's length in front of it
   * @param version tells apart the versions that format 1 took, all of which have revision 0
   */
  public record Place(String sortable, String name, LocalDateTime folder, int revision, int version)
      implements Comparable<Place> {
    private static final Comparator<Place> ORDER =
        comparing(Place::sortable)
            .thenComparing(Place::name)
            .thenComparing(Place::folder)
            .thenComparingInt(Place::revision)
            .thenComparingInt(Place::version);

    @Override
    public int compareTo(Place other) {
      return ORDER.compare(this, other);
    }
  }

  /** An input and its place. */
  public record Placed(LedgerEntry entry, Place place) {}

  private InputOrder() {}

  public static List<Placed> sorted(List<LedgerEntry> entries) {
    Map<String, LocalDateTime> folders = new HashMap<>();
    Map<String, List<String>> versions = new HashMap<>();
    List<Placed> placed = new ArrayList<>();
    for (LedgerEntry entry : entries.stream().sorted(comparingLong(LedgerEntry::id)).toList()) {
      Origin origin = entry.origin();
      String name = origin.fileName();
      String folder =
          origin.isFile() ? origin.path().substring(0, origin.path().length() - name.length()) : "";
      int version =
          origin.isFile() && origin.revision() == 0
              ? version(origin, versions.computeIfAbsent(origin.path(), path -> new ArrayList<>(1)))
              : 0;
      placed.add(
          new Placed(
              entry,
              new Place(
                  sortable(name),
                  name,
                  folders.computeIfAbsent(folder, own -> DatedFolders.of(own).firstReading()),
                  origin.revision(),
                  version)));
    }
    placed.sort(comparing(Placed::place).thenComparing(one -> one.entry().origin().path()));
    return placed;
  }

  /** A text that sorts as a name does when its digits count as numbers. */
  public static String sortable(String name) {
    return NUMBER.matcher(name).replaceAll(InputOrder::withLength);
  }

  /** A name has at most 1,024 characters. */
  private static String withLength(MatchResult number) {
    String digits = StringUtils.stripStart(number.group(), "0");
    return Integer.toString(10_000 + digits.length()).substring(1) + digits;
  }

  /** Takes the checksums of the path's earlier versions, and adds this one if it is new. */
  private static int version(Origin origin, List<String> earlier) {
    int known = earlier.indexOf(origin.checksum());
    if (known < 0 && (origin.rest() == null || earlier.isEmpty())) {
      earlier.add(origin.checksum());
    }
    return known < 0 ? earlier.size() - 1 : known;
  }
}

package dev.varve.internal.state.ledger;

import static java.util.Comparator.comparing;

import dev.varve.internal.base.util.DatedFolders;
import java.time.LocalDateTime;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a file lies in its stream: a folder's files, with those in its dated folders, in the order
 * of their dates and names. Kafka Connect's sinks may put several partitions into one folder, and
 * each of those is a stream.
 */
public record StreamPlace(String stream, LocalDateTime folder, String name, int revision)
    implements Comparable<StreamPlace> {
  /** A sink's name for a file: its topic, partition and first offset. */
  private static final Pattern SINK_NAME = Pattern.compile("(.+\\+\\d+\\+)\\d+\\..*");

  private static final Comparator<StreamPlace> ORDER =
      comparing(StreamPlace::stream)
          .thenComparing(StreamPlace::folder)
          .thenComparing(StreamPlace::name)
          .thenComparingInt(StreamPlace::revision);

  /** Those of the entries that are files, by their ids. */
  public static Map<Long, StreamPlace> of(Collection<LedgerEntry> entries) {
    Map<String, DatedFolders> folders = new HashMap<>();
    Map<Long, StreamPlace> places = new HashMap<>();
    for (LedgerEntry entry : entries) {
      Origin file = entry.origin();
      if (file.isFile()) {
        String name = file.fileName();
        DatedFolders folder =
            folders.computeIfAbsent(
                file.path().substring(0, file.path().length() - name.length()), DatedFolders::of);
        Matcher sink = SINK_NAME.matcher(name);
        boolean hasOffset = sink.matches();
        places.put(
            entry.id(),
            new StreamPlace(
                hasOffset ? folder.others() + "/" + sink.group(1) : folder.others(),
                hasOffset ? LocalDateTime.MIN : folder.firstReading(),
                InputOrder.sortable(name),
                file.revision()));
      }
    }
    return places;
  }

  @Override
  public int compareTo(StreamPlace other) {
    return ORDER.compare(this, other);
  }
}

package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Cores;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.MalformedRows;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.dialects.MongoChange;
import dev.varve.internal.pipeline.source.events.dialects.UnreadEnvelope;
import dev.varve.internal.pipeline.source.events.json.MemberMap;
import dev.varve.internal.pipeline.source.events.json.MemberNames;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventTypeInference.Target;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one table's events for one batch. It holds the latest {@link EventChunk} in memory, and
 * the rest in scratch files.
 */
public final class EventSpool {
  /** A source that fills several spools flushes them all after this many events. */
  public static final long EVENTS_IN_ALL = 20_000;

  private static final int CHUNK_EVENTS = 5_000;
  private static final long CHUNK_BYTES = Math.min(64L << 20, MessageLimits.HEAP / 16);

  private final Scratch scratch;
  private final Cores cores;
  private final RowReader reader;
  private final Renames renames;
  private final HiddenValues hidden;
  private final EventKeys keys;
  private final EventShards shards;
  private final @Nullable LongSupplier newIds;
  private final Map<String, SnapshotSplitter> splitters = new LinkedHashMap<>();
  private final MalformedRows malformed;
  private final Map<String, Field> known = new LinkedHashMap<>();
  private final Map<EventFiles.Fields, EventFiles> files = new LinkedHashMap<>();
  private final Map<Long, Long> counts = new HashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final StampLimit stampLimit = StampLimit.whileDecoding();

  /** The inputs whose names give a time in the future. */
  private final Set<Long> namedAhead = new HashSet<>();

  private final List<EventChunk.Row> waiting = new ArrayList<>();

  /** A chunk is written while the next is decoded. */
  private CompletableFuture<?> writing = CompletableFuture.completedFuture(null);

  /** The shard of the last event, and its splitter. */
  private String shard = EventShards.NONE;

  private SnapshotSplitter splitter;
  private long waitingBytes;
  private long received;
  private long lastInput = -1;
  private boolean documents;
  private boolean schemaless;
  private boolean withholdsStrays;

  /** Whether no event has yet shown how the table's keys are read. Tombstones wait for one. */
  private boolean isNew;

  private final List<Map.Entry<Long, Message>> earlyTombstones = new ArrayList<>();

  /** The table's own renames, which wait for the batch to show whether it has had rows. */
  private final List<Map.Entry<Long, Message>> ownRenames = new ArrayList<>();

  /**
   * {@code newIds} numbers the inputs that snapshots need; null leaves their rows where they are.
   */
  public EventSpool(
      Session session, RowReader reader, TableState table, @Nullable LongSupplier newIds) {
    this.scratch = session.scratch();
    this.cores = session.cores();
    this.reader = reader;
    this.renames = table.schema().renames().plus(reader.settings().columns().renames());
    this.hidden = new HiddenValues(reader.settings(), renames);
    this.keys = new EventKeys(reader, renames, table.messageKey());
    this.shards = new EventShards(reader.settings().from(), table);
    this.newIds = newIds;
    this.splitter = splitterOf(shard);
    keys.enter(shard);
    this.malformed = new MalformedRows(scratch);
    this.documents = table.documents();
    this.isNew = table.schema().columns().isEmpty();
    reader
        .settings()
        .privacy()
        .sourceColumns(table.schema())
        .fields()
        .forEach(field -> remember(new Field(renames.column(field.name()), field.type())));
  }

  /**
   * For a stream that may also carry a table with privacy settings. A message that does not show
   * its table may be that one's, so its reject gets no text.
   */
  public void withholdStrays() {
    withholdsStrays = true;
  }

  /** Must precede the messages of an input that may have a time in its name. */
  public void expect(Input input) {
    if (stampLimit.isExceededBy(input.named())) {
      namedAhead.add(input.id());
    }
  }

  /** Decodes a message, and adds it as events or as a reject. */
  public void add(long input, Message given) {
    Message message = EventDecoder.withOwnOrigin(given);
    if (message.value() == null && isNew) {
      earlyTombstones.add(Map.entry(input, message));
      if (earlyTombstones.size() >= CHUNK_EVENTS) {
        addEarlyTombstones();
      }
      return;
    }
    try {
      EventDecoder.events(message, reader, documents).forEach(event -> add(input, message, event));
    } catch (BadMessage e) {
      reject(input, message, e.reason());
    }
  }

  /** Adds one event of a message that has been decoded elsewhere. */
  public void add(long input, Message message, Event decoded) {
    if (isNew) {
      documents |= decoded.document();
      addEarlyTombstones();
    }
    Event event;
    try {
      enter(shards.of(message, decoded));
      keys.learn(decoded);
      if (decoded.op().isEmpty()) {
        return;
      }
      moveTo(input);
      event = hidden.takenFrom(decoded);
      if (event.schema() == null) {
        requireDistinctNames(event.row());
      }
      event = EventShards.within(shard, keys.settle(event, message.place()));
    } catch (BadMessage e) {
      rejectInShard(input, message, e.reason());
      return;
    }
    event = shards.note(message, event, shard);
    documents |= event.document();
    schemaless |= event.schema() == null && !event.document() && !decoded.row().isEmpty();
    boolean ahead = isAhead(input, event, message.place());
    long segment = splitter.inputOf(input, message.place(), event, ahead);
    String raw = ahead || mayBeRejected(event) ? message.toLine() : null;
    waiting.add(
        new EventChunk.Row(segment, count(segment, message.place()), event, message.place(), raw));
    long bytes = Values.heapBytes(event.row()) + (raw == null ? 0 : raw.length());
    waitingBytes += bytes;
    if (waiting.size() >= CHUNK_EVENTS || waitingBytes >= CHUNK_BYTES) {
      flush();
    }
    if (bytes >= CHUNK_BYTES) {
      // The next message may need its room.
      awaitWriting();
    }
  }

  /**
   * Notes a message of a grown file that an earlier batch has taken, as the next may build on it.
   */
  public void recall(long input, Message message) {
    moveTo(input);
    try {
      for (Event event : EventDecoder.events(message, reader, documents)) {
        if (!event.op().isEmpty()) {
          enter(shards.of(EventDecoder.withOwnOrigin(message), event));
          splitter.recall(input, keys.settle(hidden.takenFrom(event), message.place()));
        }
      }
    } catch (BadMessage rejectedThen) {
      // A reject has no bearing on the messages after it.
    }
  }

  /** Rejects a message that could be parsed. It may break off only its own shard's snapshot. */
  public void reject(long input, Message message, String reason) {
    shards.knownOf(message).ifPresent(this::enter);
    if (reason.equals(EventDecoder.RENAMED_AWAY)) {
      ownRenames.add(Map.entry(input, message));
    } else {
      rejectInShard(input, message, reason);
    }
  }

  /** A tombstone's table is only inferred. */
  private void rejectInShard(long input, Message message, String reason) {
    if (message.value() == null || UnreadEnvelope.holds(message)) {
      reject(input, message.place(), reason, message.toLine());
    } else {
      addReject(input, message.place(), reason, message.toLine());
    }
  }

  /** Rejects a message that does not show its table. */
  public void reject(long input, MessageLocation place, String reason, String raw) {
    if (withholdsStrays) {
      addReject(input, place, Quotations.removedFrom(reason), null);
    } else {
      addReject(input, place, reason, raw);
    }
  }

  private void addReject(long input, MessageLocation place, String reason, @Nullable String raw) {
    long segment = splitter.inputOfUnreadable(input, place);
    malformed.add(segment, count(segment, place), reason, raw, RawLayout.EVENT, place);
  }

  /** Writes the events that are in memory to scratch space. */
  public void flush() {
    if (waiting.isEmpty()) {
      return;
    }
    EventChunk chunk =
        new EventChunk(
            List.copyOf(waiting),
            List.copyOf(known.values()),
            renames,
            reader.settings(),
            notes::add);
    EventTypeInference.Members members = chunk.members();
    Set<Integer> spelt = new TreeSet<>();
    for (int i = 0; i < members.targets().size(); i++) {
      Target target = members.targets().get(i);
      remember(target.field());
      if (chunk.mixesSpellings(target)) {
        spelt.add(i);
      }
    }
    EventFiles file =
        files.computeIfAbsent(
            new EventFiles.Fields(members.fields(), spelt),
            fields -> new EventFiles(fields, scratch));
    for (int i = 0; i < members.targets().size(); i++) {
      int field = i;
      chunk.beforeText(members.targets().get(i)).ifPresent(values -> file.madeText(field, values));
    }
    awaitWriting();
    writing =
        cores.start(
            () -> {
              file.append(chunk.rows(), members);
              return file;
            });
    waiting.clear();
    waitingBytes = 0;
  }

  /**
   * Ends the batch.
   *
   * @param inputs those that events were added to, with {@code base} added to their ids
   */
  public DecodedRows finish(Session session, List<Input> inputs, long base, Remarks remarks) {
    addEarlyTombstones();
    flush();
    awaitWriting();
    if (!known.isEmpty()) {
      ownRenames.forEach(
          rename ->
              addReject(
                  rename.getKey(),
                  rename.getValue().place(),
                  EventDecoder.RENAMED_AWAY,
                  rename.getValue().toLine()));
    }
    Map<Long, Input> byId = new TreeMap<>();
    inputs.forEach(input -> byId.put(input.id(), input));
    List<Input> snapshots = new ArrayList<>();
    splitters.forEach(
        (name, own) -> {
          for (SnapshotSplitter.Segment segment : own.all()) {
            Input whole = requireNonNull(byId.get(segment.within() + base));
            Origin origin = name.isEmpty() ? whole.origin() : whole.origin().inShard(name);
            snapshots.add(
                new Input(segment.id() + base, origin, whole.named(), null, segment.part()));
          }
        });
    snapshots.sort(comparingLong(Input::id));
    snapshots.forEach(input -> byId.put(input.id(), input));
    Stream.concat(notes.stream(), reader.notes().stream()).forEach(remarks::note);
    Map<Long, Long> rowCounts =
        counts.entrySet().stream()
            .collect(toMap(count -> count.getKey() + base, Map.Entry::getValue));
    return new DecodedRows(
        files.values().stream().map(file -> file.slice(base, byId, session.rowSizes())).toList(),
        malformed.rows(base).stream().toList(),
        rowCounts,
        snapshots,
        messageKey(),
        documents,
        schemaless,
        shards.seen(),
        hidden.leftOut());
  }

  private void addEarlyTombstones() {
    isNew = false;
    for (Map.Entry<Long, Message> tombstone : earlyTombstones) {
      documents |= MongoChange.isKey(requireNonNull(tombstone.getValue().key()).payload());
      add(tombstone.getKey(), tombstone.getValue());
    }
    earlyTombstones.clear();
  }

  private List<String> messageKey() {
    List<String> named = reader.settings().key().isEmpty() ? keys.names() : List.of();
    return shards.seen().stream().anyMatch(seen -> !seen.shard().isEmpty())
        ? Stream.concat(Stream.of(From.SHARD), named.stream()).toList()
        : named;
  }

  private void enter(String next) {
    if (!next.equals(shard)) {
      shard = next;
      splitter = splitterOf(next);
      keys.enter(next);
    }
  }

  private SnapshotSplitter splitterOf(String name) {
    return splitters.computeIfAbsent(
        name, same -> new SnapshotSplitter(newIds, reader.settings().loads()));
  }

  private void moveTo(long input) {
    if (input != lastInput) {
      keys.forgetPrevious();
      lastInput = input;
    }
  }

  private void awaitWriting() {
    Cores.await(writing);
  }

  /** A file's events go by their line; a topic's by their place in the batch. */
  private long count(long input, MessageLocation place) {
    counts.merge(input, 1L, Long::sum);
    return place.topic() == null ? place.offset() : ++received;
  }

  private void remember(Field field) {
    known.merge(
        Names.fold(field.name()),
        field,
        (old, next) -> new Field(old.name(), Widening.orText(old.type(), next.type())));
  }

  private boolean isAhead(long input, Event event, MessageLocation place) {
    Long time = event.position().time() == null ? place.publishedAt() : event.position().time();
    return time == null ? namedAhead.contains(input) : !stampLimit.allows(time);
  }

  /** Java has checked all else, so only a declared column or time can still be at fault. */
  private boolean mayBeRejected(Event event) {
    TableSettings settings = reader.settings();
    return !settings.columns().declared().isEmpty()
        || settings.capture().time() != null
        || settings.capture().operation() != null
        || keys.names().isEmpty()
        || !event.oldKey().isEmpty()
        || (event.document() && event.patch() != null);
  }

  private static void requireDistinctNames(@Nullable Object value) {
    if (value instanceof String || value instanceof Number) {
      return;
    }
    if (value instanceof MemberMap<?> members && members.names().differBeyondCase()) {
      if (members instanceof PlainRow row && !row.hasContainers()) {
        return;
      }
      for (int i = 0; i < members.size(); i++) {
        requireDistinctNames(members.valueAt(i));
      }
    } else if (value instanceof List) {
      Values.asList(value).forEach(EventSpool::requireDistinctNames);
    } else if (value instanceof Map) {
      Map<String, @Nullable Object> fields = Values.asMap(value);
      String twin = MemberNames.caseTwinAmong(fields.keySet()).orElse(null);
      fields.forEach(
          (name, member) -> {
            if (name.equals(twin)) {
              throw new BadMessage(
                  "it has two fields called '%s' that differ only in letter case", name);
            }
            requireDistinctNames(member);
          });
    }
  }
}

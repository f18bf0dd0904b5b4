package dev.varve.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.dialects.StreamOrigins;
import dev.varve.internal.pipeline.source.events.json.PlainJson;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import dev.varve.internal.state.changelog.TakenInputs;
import dev.varve.internal.state.ledger.OffsetRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Decodes one round's records, and sorts them by table. */
final class RecordBatch {
  /** What lasts from round to round. */
  record Context(
      Config config,
      Records records,
      Positions positions,
      Map<TopicPartition, String> topicIds,
      Map<TopicPartition, TableName> lastTables,
      Map<TopicPartition, StreamOrigins> streams,
      Map<TableName, TableName> spellings,
      Predicate<TableName> offered) {}

  /**
   * A record after all the work that can be done on it alone. At most one of the last two is set.
   */
  record Parsed(
      ConsumerRecord<byte[], byte[]> record,
      @Nullable Message message,
      boolean passedOver,
      @Nullable TableName table,
      @Nullable List<Event> events,
      @Nullable RuntimeException problem) {
    boolean endsSnapshot() {
      return events != null
          && !events.isEmpty()
          && events.get(0).position().snapshot() == SourcePosition.Snapshot.LAST;
    }
  }

  /** A parser is the quicker for the names that it has seen, and holds them all. */
  private static final int RECORDS_PER_PARSER = 500;

  private final Context context;
  private final Routes routes;
  private final boolean anyPrivate;
  private final Map<String, TableOrigin> topicOrigins = new ConcurrentHashMap<>();
  private final Map<TableName, TableName> lakeNames = new HashMap<>();
  private final Session session;
  private final Catalog catalog;
  private final Map<TableName, RowReader> readers = new ConcurrentHashMap<>();
  private final Map<TableName, TopicFeed> feeds = new TreeMap<>();

  private final Map<String, String> unknownSchemas = new TreeMap<>();
  private final Set<String> readableTopics = new HashSet<>();
  private long events;
  private long bytes;

  RecordBatch(Context context, Session session, Catalog catalog) {
    this.context = context;
    this.routes = context.config().routes();
    this.anyPrivate = context.config().hasPrivacy();
    this.session = session;
    this.catalog = catalog;
  }

  List<Parsed> parse(List<ConsumerRecord<byte[], byte[]>> records, Retry retry) {
    int size = Math.min(RECORDS_PER_PARSER, records.size() / session.cores().count() + 1);
    List<List<ConsumerRecord<byte[], byte[]>>> stretches = new ArrayList<>();
    for (int from = 0; from < records.size(); from += size) {
      stretches.add(records.subList(from, Math.min(records.size(), from + size)));
    }
    List<Parsed> parsed = new ArrayList<>(records.size());
    session
        .cores()
        .map(
            stretches,
            stretch -> {
              PlainJson parser = new PlainJson();
              return stretch.stream().map(record -> parse(record, parser, retry)).toList();
            })
        .forEach(parsed::addAll);
    return parsed;
  }

  void add(Parsed given) {
    Parsed parsed = given.passedOver() ? given : inStream(given);
    ConsumerRecord<byte[], byte[]> record = parsed.record();
    Message message = parsed.message();
    long size =
        Math.max(0L, record.serializedValueSize()) + Math.max(0, record.serializedKeySize());
    bytes += size;
    if (++events % EventSpool.EVENTS_IN_ALL == 0 && feeds.size() > 1) {
      feeds.values().forEach(TopicFeed::flush);
    }
    if (message != null && message.value() != null) {
      readableTopics.add(record.topic());
    } else if (parsed.problem() instanceof Registry.UnknownSchema unknown) {
      unknownSchemas.put(record.topic(), String.valueOf(unknown.getMessage()));
    }
    if (parsed.passedOver()) {
      return;
    }
    TopicPartition partition = new TopicPartition(record.topic(), record.partition());
    TableName table =
        parsed.table() != null
            ? inLake(parsed.table())
            : context.config().naming().table(tableOf(partition));
    context.lastTables().put(partition, table);
    Positions.Partition place = placeOf(partition);
    long taken = context.positions().taken(table, place);
    if (record.offset() < taken || context.config().excludes(table)) {
      return;
    }
    context.positions().noteUntaken(table, place, record.offset());
    if (context.offered().test(table)) {
      feed(table).add(record.topic(), place, taken, size, spool -> spool(parsed, spool));
    }
  }

  boolean isFull(Tuning tuning) {
    return events >= tuning.batchEvents() || bytes >= tuning.batchBytes();
  }

  TopicFeed feed(TableName table) {
    return feeds.computeIfAbsent(
        table,
        name ->
            new TopicFeed(session, reader(name), TakenInputs.columns(catalog, name), anyPrivate));
  }

  /** Tells each table which stretch of its topics the round has covered. */
  Map<TableName, TopicFeed> finish(Map<TopicPartition, Long> from, Map<TopicPartition, Long> to) {
    unknownSchemas.forEach(
        (topic, reason) -> {
          // If nothing in a topic can be read, the settings are at fault, not the messages.
          if (!readableTopics.contains(topic) && context.positions().tablesOf(topic).isEmpty()) {
            throw VarveException.failed(
                "No message of the topic %s can be read: %s. Check source.kafka.registry.",
                topic, reason);
          }
        });
    feeds.forEach(
        (table, feed) -> {
          List<OffsetRange> ranges = new ArrayList<>();
          to.forEach(
              (partition, end) -> {
                if (feed.reads(partition.topic())) {
                  context
                      .positions()
                      .covered(
                          table,
                          partition.topic(),
                          placeOf(partition),
                          from.getOrDefault(partition, end),
                          end)
                      .ifPresent(ranges::add);
                }
              });
          feed.cover(ranges);
        });
    return feeds;
  }

  private Positions.Partition placeOf(TopicPartition partition) {
    return new Positions.Partition(
        requireNonNull(context.topicIds().get(partition)), partition.partition());
  }

  private Parsed parse(ConsumerRecord<byte[], byte[]> record, PlainJson parser, Retry retry) {
    Message message = null;
    TableName table = null;
    try {
      message = context.records().parse(record, parser, retry);
      boolean passedOver = EventDecoder.isPassedOver(message);
      if (passedOver || message.value() == null) {
        return new Parsed(record, message, passedOver, null, null, null);
      }
      TableOrigin ofTopic = originOf(record.topic());
      TableOrigin origin = requireNonNullElse(StreamOrigins.named(message, ofTopic), ofTopic);
      message = message.from(origin);
      table = routes.tableOf(origin);
      return new Parsed(
          record, message, false, table, EventDecoder.events(message, reader(table), false), null);
    } catch (BadMessage | Registry.UnknownSchema e) {
      return new Parsed(record, message, false, table, null, e);
    }
  }

  /** Notes a message in its partition, or gives a tombstone its owner. */
  private Parsed inStream(Parsed parsed) {
    Message message = parsed.message();
    if (message == null || (message.value() != null && message.origin() == null)) {
      return parsed;
    }
    String topic = parsed.record().topic();
    StreamOrigins stream =
        context
            .streams()
            .computeIfAbsent(
                new TopicPartition(topic, parsed.record().partition()),
                same -> new StreamOrigins());
    if (message.value() != null) {
      stream.note(message);
      return parsed;
    }
    Set<TableName> known = context.positions().tablesOf(topic);
    TableOrigin owner = stream.ownerOf(message, known.size() > 1).orElse(null);
    if (owner != null) {
      return new Parsed(
          parsed.record(), message.from(owner), false, routes.tableOf(owner), null, null);
    }
    // Only names are left, and they lack the database by which 'from' may have chosen the table.
    TableOrigin named = StreamOrigins.namedBy(message.key()).orElse(originOf(topic));
    List<TableName> fitting =
        Stream.concat(
                Stream.of(routes.tableOf(named)), routes.mayTakeFrom(named.tableName()).stream())
            .filter(table -> known.contains(context.config().naming().table(table)))
            .distinct()
            .toList();
    if (known.size() <= 1 ? stream.last() == null : fitting.size() == 1) {
      TableName table = fitting.size() == 1 ? fitting.get(0) : null;
      return new Parsed(parsed.record(), message.from(named), false, table, null, null);
    }
    return new Parsed(
        parsed.record(), message, false, null, null, new BadMessage(StreamOrigins.NO_OWNER));
  }

  private static void spool(Parsed parsed, EventSpool spool) {
    Message message = parsed.message();
    if (message == null) {
      spool.reject(
          0,
          Records.placeOf(parsed.record()),
          String.valueOf(requireNonNull(parsed.problem()).getMessage()),
          Records.raw(parsed.record()));
    } else if (parsed.problem() != null) {
      spool.reject(0, message, String.valueOf(parsed.problem().getMessage()));
    } else if (parsed.events() == null) {
      spool.add(0, message);
    } else {
      for (Event event : parsed.events()) {
        spool.add(0, message, event);
      }
    }
  }

  /**
   * A table's name in the lake, under which its positions are kept. Fails if two tables would share
   * one.
   */
  private TableName inLake(TableName source) {
    Naming naming = context.config().naming();
    if (!naming.plain()) {
      return source;
    }
    TableName name = lakeNames.computeIfAbsent(source, naming::table);
    TableName first = context.spellings().computeIfAbsent(name, same -> source);
    if (!first.equals(source) && !context.config().excludes(name)) {
      throw VarveException.wrongSettings(
          "The tables %s and %s would both be %s in the catalog. Read them into separate lakes.",
          first, source, name);
    }
    return name;
  }

  /** The table of a message that names none: that of the one before it, else the topic's. */
  private TableName tableOf(TopicPartition partition) {
    Set<TableName> known = context.positions().tablesOf(partition.topic());
    return context
        .lastTables()
        .getOrDefault(
            partition,
            known.size() == 1
                ? known.iterator().next()
                : routes.tableOf(originOf(partition.topic())));
  }

  private TableOrigin originOf(String topic) {
    return topicOrigins.computeIfAbsent(topic, TableOrigin::ofTopic);
  }

  private RowReader reader(TableName table) {
    return readers.computeIfAbsent(table, name -> new RowReader(context.config().table(name)));
  }
}

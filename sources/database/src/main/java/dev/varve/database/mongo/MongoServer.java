package dev.varve.database.mongo;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Projections;
import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.ChangeStream;
import dev.varve.database.capture.Copy;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.DocumentCopy;
import dev.varve.database.capture.Server;
import dev.varve.database.capture.SnapshotCopy;
import dev.varve.database.capture.SourceTable;
import dev.varve.database.capture.TargetTable;
import dev.varve.database.debezium.Connector;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.RoundDeadline;
import io.debezium.connector.mongodb.MongoDbConnector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;

/**
 * A MongoDB database. A snapshot does not stand still, so the changes from just before it on are
 * applied over it.
 */
public final class MongoServer implements Server {
  private static final List<String> KEY = List.of("_id");
  private static final int UNAUTHORIZED = 13;
  private static final Set<Integer> HISTORY_LOST = Set.of(280, 286);

  /** The commonest, where names are data. */
  private static final List<BsonDocument> FIELD_NAMES =
      Stream.of(
              "{$project: {name: {$map: {input: {$objectToArray: '$$ROOT'}, in: '$$this.k'}}}}",
              "{$unwind: '$name'}",
              "{$sortByCount: '$name'}",
              "{$limit: 10000}")
          .map(BsonDocument::parse)
          .toList();

  @SuppressWarnings(
      "deprecation") // The log's documents come in this form, and must get the same types.
  private static final JsonWriterSettings AS_DEBEZIUM =
      JsonWriterSettings.builder().outputMode(JsonMode.STRICT).build();

  private final DatabaseSettings database;
  private final Config config;
  private final MongoClient client;
  private final MongoDatabase collections;

  public MongoServer(DatabaseSettings database, Config config) {
    this.database = database;
    this.config = config;
    this.client = MongoClients.create(database.urlWithCredentials());
    this.collections = client.getDatabase(database.database());
  }

  @Override
  public List<String> problems() {
    if (!hello().containsKey("setName")) {
      return List.of(
          "The server is no replica set, so it has no change streams. Start it with --replSet rs0,"
              + " and run: rs.initiate()");
    }
    try {
      collections.watch().cursor().close();
      return List.of();
    } catch (MongoCommandException e) {
      if (e.getErrorCode() != UNAUTHORIZED) {
        throw e;
      }
      return List.of(
          "The user may not read the database. Run: db.grantRolesToUser(%s, [{role: \"read\", db: %s}])"
              .formatted(Json.write(database.user().orElse("")), Json.write(database.database())));
    }
  }

  @Override
  public List<SourceTable> survey(Map<TableName, Bookmark> bookmarks) {
    String log = log();
    Map<String, Boolean> reachable = new HashMap<>();
    List<SourceTable> tables = new ArrayList<>();
    for (BsonDocument collection : collections.listCollections(BsonDocument.class)) {
      TableName name = new TableName(database.database(), collection.getString("name").getValue());
      String type = collection.getString("type").getValue();
      if (type.equals("view") || name.name().startsWith("system.") || config.excludes(name)) {
        continue;
      }
      if (!type.equals("collection")) {
        tables.add(SourceTable.refused(name, "A time series has no change stream. Exclude it."));
        continue;
      }
      // A collection that is dropped and made again has another id.
      String shape = collection.getDocument("info").getBinary("uuid").asUuid().toString();
      Bookmark bookmark = bookmarks.get(name);
      String reason = null;
      if (bookmark == null || !bookmark.log().equals(log)) {
        reason = bookmark == null ? SourceTable.NEW : SourceTable.OTHER_LOG;
      } else if (!bookmark.copied().shape().equals(shape)) {
        reason = SourceTable.RESHAPED;
      } else if (!reachable.computeIfAbsent(bookmark.taken(), this::reaches)) {
        reason = SourceTable.EXPIRED;
      }
      tables.add(
          reason == null
              ? SourceTable.resuming(name, KEY, shape)
              : SourceTable.afresh(name, KEY, shape, reason));
    }
    return tables;
  }

  @Override
  public ChangeStream follow(Map<TableName, Bookmark> tables) {
    return new Oplog(
        connector(tables.keySet()), Bookmark.earliest(tables.values()), this::lastWrite);
  }

  @Override
  public Copy copy(Session session, Map<TableName, TargetTable> tables, RoundDeadline deadline) {
    String log = log();
    String from = Oplog.point(lastWrite() + 1);
    long time = TimeUnit.MILLISECONDS.toMicros(hello().getDateTime("localTime").getValue());
    Function<SourceTable, Bookmark> bookmarks =
        table -> new Bookmark(log, from, new Bookmark.Copied(time, "", table.shape()));
    Map<TableName, List<String>> leftOut = new TreeMap<>();
    tables.forEach((name, target) -> leftOut.put(name, unneededFields(target)));
    if (leftOut.values().stream().allMatch(List::isEmpty)) {
      return new SnapshotCopy(
          session,
          tables,
          connector(tables.keySet()),
          Map.of(),
          deadline,
          (table, offset) -> bookmarks.apply(table));
    }
    DocumentCopy copy =
        new DocumentCopy(
            session, tables, name -> bookmarks.apply(requireNonNull(tables.get(name)).table()));
    leftOut.forEach(
        (name, fields) -> {
          try (MongoCursor<String> documents =
              collections
                  .getCollection(name.name(), BsonDocument.class)
                  .find()
                  .projection(Projections.exclude(fields))
                  .map(document -> document.toJson(AS_DEBEZIUM))
                  .cursor()) {
            copy.read(name, fields, documents, deadline);
          }
        });
    return copy;
  }

  /**
   * Asks the server for the names alone. A projection cannot name a field with a dot or a dollar.
   */
  private List<String> unneededFields(TargetTable target) {
    PrivacySettings privacy = target.settings().privacy();
    if (privacy.include().isEmpty() && privacy.exclude().isEmpty()) {
      return List.of();
    }
    List<String> names =
        collections
            .getCollection(target.table().name().name())
            .aggregate(FIELD_NAMES)
            .allowDiskUse(true)
            .map(field -> field.getString("_id"))
            .into(new ArrayList<>());
    return names.stream()
        .filter(name -> name.matches("[^.$]+") && !KEY.contains(name))
        .filter(target.columns()::isUnneeded)
        .toList();
  }

  @Override
  public void close() {
    client.close();
  }

  /** The cluster time of the latest write that cannot be rolled back. */
  private long lastWrite() {
    return hello()
        .getDocument("lastWrite")
        .getDocument("majorityOpTime")
        .getTimestamp("ts")
        .getValue();
  }

  private String log() {
    return hello().getString("setName", new BsonString("")).getValue();
  }

  private BsonDocument hello() {
    return collections.runCommand(new BsonDocument("hello", new BsonInt32(1)), BsonDocument.class);
  }

  /** Asks for a stream from a point, which needs no right to read the oplog itself. */
  private boolean reaches(String point) {
    try (var cursor =
        collections
            .watch()
            .startAtOperationTime(new BsonTimestamp(Oplog.time(point)))
            .batchSize(1)
            .maxAwaitTime(1, TimeUnit.MILLISECONDS)
            .cursor()) {
      cursor.tryNext();
      return true;
    } catch (MongoException e) {
      if (HISTORY_LOST.contains(e.getCode())) {
        return false;
      }
      throw e;
    }
  }

  private Map<String, String> connector(Set<TableName> tables) {
    Map<String, String> settings = new HashMap<>();
    settings.put("connector.class", MongoDbConnector.class.getName());
    // Debezium wants the set's name, which the driver finds out by itself.
    String named =
        database.parameters().keySet().stream().anyMatch("replicaSet"::equalsIgnoreCase)
            ? ""
            : (database.parameters().isEmpty() ? "?" : "&") + "replicaSet=" + log();
    settings.put("mongodb.connection.string", database.urlWithCredentials() + named);
    settings.put("capture.scope", "database");
    settings.put("capture.target", database.database());
    settings.put("database.include.list", Pattern.quote(database.database()));
    settings.put("collection.include.list", Connector.only(tables));
    return settings;
  }
}

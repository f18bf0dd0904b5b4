package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.varve.RunOptions;
import dev.varve.Watch;
import dev.varve.localdatabases.LocalMongo;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MongoTest {
  private static LocalMongo server;
  private static int databases;

  private final String database = "shop" + ++databases;
  private final String table = database + ".items";
  private MongoCollection<Document> items;
  private Job job;

  @BeforeEach
  void createItems(@TempDir Path folder) {
    if (server == null) {
      server = new LocalMongo(Servers.require(LocalMongo.installed(), "MongoDB", getClass()));
    }
    job = new Job(folder, server.url(database), "", "");
    items = server.client().getDatabase(database).getCollection("items");
    items.insertMany(
        List.of(
            doc("{_id: 1, name: 'bolt', size: {mm: 4}, tags: ['a']}"),
            doc("{_id: 2, name: 'nut', price: {$numberDecimal: '0.10'}}"),
            doc("{_id: 3, name: 'washer'}")));
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void copiesThenFollowsEachChangeOnce() {
    job.run();
    items.updateOne(
        doc("{_id: 1}"), doc("{$set: {name: 'screw', 'size.mm': 5}, $push: {tags: 'b'}}"));
    items.updateOne(doc("{_id: 1}"), doc("{$set: {name: 'nail'}}"));
    try (ClientSession session = server.client().startSession()) {
      session.withTransaction(
          () -> {
            items.deleteOne(session, doc("{_id: 2}"));
            items.replaceOne(session, doc("{_id: 3}"), doc("{name: 'shim'}"));
            return items.insertOne(session, doc("{_id: 4, name: 'pin'}"));
          });
    }
    assertThat(job.expect(0, "verify", "--source")).contains("but for 4 rows in flight");
    job.configure("tuning: {batch_events: 1}");
    job.run();
    job.run();

    assertThat(job.lines(table, "_id", "name", "size", "tags"))
        .containsExactly(
            "1 | nail | Record(5) | [a, b]", "3 | shim | NULL | NULL", "4 | pin | NULL | NULL");
    assertThat(job.lines(table + "__changes", "_op"))
        .containsExactly("delete", "insert", "load", "load", "load", "update", "update", "update");
    assertThat(job.lines(table + "__history", "_id", "name")).contains("1 | screw");
    job.verifyExactly();
  }

  @Test
  void watchTakesNewAndReplacedCollections() {
    job.configure("interval: 200ms");
    job.run();
    try (Watch watch = job.api().watch(RunOptions.defaults(), report -> {})) {
      items.insertOne(doc("{_id: 4}"));
      awaitIds(table, "1", "2", "3", "4");
      items.drop();
      items.insertOne(doc("{_id: 2, name: 'nut'}"));
      server.client().getDatabase(database).getCollection("later").insertOne(doc("{_id: 'a'}"));
      awaitIds(table, "2");
      awaitIds(database + ".later", "a");
    }
    assertThat(job.lines(table + "__history", "_id", "_ended_by")).contains("1 | imputed");
  }

  @Test
  void expiredOplogLeadsToFreshLoad() {
    job.run();
    items.deleteOne(doc("{_id: 3}"));
    MongoCollection<Document> oplog =
        server.client().getDatabase("local").getCollection("oplog.rs");
    MongoCollection<Document> noise = server.client().getDatabase("noise").getCollection("noise");
    await()
        .atMost(Duration.ofMinutes(3))
        .until(
            () -> {
              noise.insertOne(new Document("text", "x".repeat(4 << 20)));
              server.admin("{fsync: 1}");
              return oplog.find(new Document("ns", table)).first() == null;
            });

    assertThat(job.run()).contains("the log no longer reaches back");
    assertThat(job.lines(table + "__history", "_id", "_ended_by"))
        .containsExactly("1 | NULL", "2 | NULL", "3 | imputed");
  }

  @Test
  void copyAsksForNoExcludedField() {
    items.updateMany(
        doc("{}"),
        doc(
            "{$set: {Old_Password: 'secret', email: 'secret@a', 'size.pin': 'secret', n:"
                + " {$numberLong: '5'}}}"));
    job.configure("defaults: {exclude_columns: ['*password*', size.pin], hash_columns: [email]}");
    MongoDatabase shop = server.client().getDatabase(database);
    shop.runCommand(doc("{profile: 2}"));
    assertThat(job.run()).doesNotContain("matches no column");
    shop.runCommand(doc("{profile: 0}"));
    items.updateOne(
        doc("{_id: 1}"), doc("{$set: {Old_Password: 'secret2', email: 'secret@b', 'size.mm': 5}}"));
    job.run();

    assertThat(shop.getCollection("system.profile").find(doc("{'command.find': 'items'}")))
        .map(query -> query.getEmbedded(List.of("command", "projection"), Document.class))
        .containsExactly(doc("{Old_Password: 0}"));
    assertThat(job.lines(table, "_id", "size", "price"))
        .containsExactly("1 | Record(5) | NULL", "2 | NULL | 0.10", "3 | NULL | NULL");
    assertThat(job.types(table)).containsEntry("_id", "long").containsEntry("n", "long");
    job.verifyExactly();
    assertThat(job.tracesOf("secret")).isEmpty();
  }

  private void awaitIds(String name, String... ids) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(job.lines(name, "_id")).containsExactly(ids));
  }

  private static Document doc(String json) {
    return Document.parse(json);
  }
}

package dev.varve.localdatabases;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.Document;

/** A MongoDB replica set of one member. */
public final class LocalMongo implements AutoCloseable {
  private final ServerHome home = new ServerHome("mongo");
  private final String host = ServerHome.LOOPBACK + ":" + home.port();
  private final Process server;
  private final MongoClient client;

  public LocalMongo(Path program) {
    server =
        home.start(
            List.of(
                program.toString(),
                "--dbpath=" + home.folder(),
                "--bind_ip=" + ServerHome.LOOPBACK,
                "--port=" + home.port(),
                "--nounixsocket",
                "--replSet=rs0",
                "--oplogSize=16",
                "--setParameter=diagnosticDataCollectionEnabled=false"));
    client =
        MongoClients.create(
            "mongodb://" + host + "/?directConnection=true&serverSelectionTimeoutMS=1000");
    home.await(server, () -> admin("{ping: 1}"));
    admin("{replSetInitiate: {_id: 'rs0', members: [{_id: 0, host: '" + host + "'}]}}");
    home.await(
        server, () -> client.getDatabase("ready").getCollection("yet").insertOne(new Document()));
  }

  public static Optional<Path> installed() {
    return ServerHome.program("VARVE_MONGOD", Stream.of(Path.of("/usr/bin/mongod")));
  }

  public MongoClient client() {
    return client;
  }

  public String url(String database) {
    return "mongodb://" + host + "/" + database;
  }

  @CanIgnoreReturnValue
  public Document admin(String command) {
    return client.getDatabase("admin").runCommand(Document.parse(command));
  }

  @Override
  public void close() {
    client.close();
    home.remove(server);
  }
}

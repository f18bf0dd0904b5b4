package dev.varve.database.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.TableName;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * The changes that the slot has yet to deliver, read from a temporary copy of it. A watch may be
 * using the slot itself, and Debezium cannot read a slot that ends with its session.
 */
final class Unread {
  private static final int FETCHED = 1000;

  private record Relation(TableName name, List<String> columns) {}

  private final Jdbc jdbc;
  private final Publications publications;
  private final String copy = "varve_verify_" + UUID.randomUUID().toString().substring(0, 8);
  private final Map<Integer, Relation> relations = new HashMap<>();
  private String commit = "";

  Unread(Jdbc jdbc, Slot slot, Publications publications) throws SQLException {
    this.jdbc = jdbc;
    this.publications = publications;
    if (slot.state().filter(state -> !state.lost()).isPresent()) {
      jdbc.text(Sql.of("SELECT pg_copy_logical_replication_slot(?, ?, true)"), slot.name(), copy);
    }
  }

  /** Gives each table the rows that have changed since its bookmark, up to now. */
  void read(Map<TableName, Bookmark> bookmarks, Map<TableName, UnreadKeys> into)
      throws SQLException {
    if (bookmarks.isEmpty()) {
      return;
    }
    Function<Relation, Optional<UnreadKeys>> wanting =
        relation ->
            Optional.ofNullable(bookmarks.get(relation.name()))
                .filter(bookmark -> commit.compareTo(bookmark.taken()) >= 0)
                .map(bookmark -> into.get(relation.name()));
    jdbc.connection().setAutoCommit(false);
    try (PreparedStatement peek =
        jdbc.connection()
            .prepareStatement(
                "SELECT data FROM pg_logical_slot_peek_binary_changes(?, NULL, NULL,"
                    + " 'proto_version', '1', 'publication_names', ?)")) {
      peek.setString(1, copy);
      peek.setString(2, publications.list());
      peek.setFetchSize(FETCHED);
      try (ResultSet messages = peek.executeQuery()) {
        while (messages.next()) {
          take(ByteBuffer.wrap(messages.getBytes(1)), wanting);
        }
      }
    }
    jdbc.connection().setAutoCommit(true);
    jdbc.text(Sql.of("SELECT pg_drop_replication_slot(?)"), copy);
  }

  /** One message of version 1 of the logical replication protocol. */
  private void take(ByteBuffer message, Function<Relation, Optional<UnreadKeys>> wanting) {
    switch (message.get()) {
      case 'B' -> commit = Slot.point(message.getLong());
      case 'R' -> relations.put(message.getInt(), relation(message));
      case 'I', 'U', 'D' -> {
        Relation relation = requireNonNull(relations.get(message.getInt()));
        wanting
            .apply(relation)
            .ifPresent(
                keys -> {
                  while (message.hasRemaining()) {
                    keys.add(tuple(message, relation));
                  }
                });
      }
      case 'T' -> {
        int count = message.getInt();
        message.get();
        for (int i = 0; i < count; i++) {
          wanting
              .apply(requireNonNull(relations.get(message.getInt())))
              .ifPresent(UnreadKeys::truncate);
        }
      }
      default -> {}
    }
  }

  private static Relation relation(ByteBuffer message) {
    TableName name = new TableName(text(message), text(message));
    message.get();
    List<String> columns = new ArrayList<>();
    for (int left = message.getShort(); left > 0; left--) {
      message.get();
      columns.add(text(message));
      message.getLong();
    }
    return new Relation(name, columns);
  }

  /** The values that are neither NULL nor left out. */
  private static Map<String, String> tuple(ByteBuffer message, Relation relation) {
    message.get();
    Map<String, String> values = new HashMap<>();
    int count = message.getShort();
    for (int i = 0; i < count; i++) {
      if (message.get() == 't') {
        byte[] value = new byte[message.getInt()];
        message.get(value);
        values.put(relation.columns().get(i), new String(value, UTF_8));
      }
    }
    return values;
  }

  private static String text(ByteBuffer message) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (byte next = message.get(); next != 0; next = message.get()) {
      bytes.write(next);
    }
    return bytes.toString(UTF_8);
  }
}

package dev.varve.aws;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.Recovery;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.OldPlace;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;

/**
 * Keeps Glue's entries for tables whose truth lies in their own folders. Nothing is read back from
 * them.
 */
public final class GlueTables implements AutoCloseable {
  private static final int TRIES = 5;
  private static final Naming PLAIN = new Naming(true, "");

  private static final Map<Type, String> OTHER_NAMES =
      Map.of(
          Type.Scalar.LONG,
          "bigint",
          Type.Scalar.TIMESTAMPTZ,
          "timestamp",
          Type.Scalar.TIME,
          "string",
          Type.Scalar.UNKNOWN,
          "string");

  private final GlueClient glue;
  private final Naming naming;

  /** What Glue is to say of a table. Parameters that others have added to it stay. */
  public record Entry(
      TableName name,
      StorageDescriptor storage,
      List<Column> partitionKeys,
      Map<String, String> parameters) {}

  private GlueTables(GlueClient glue, Naming naming) {
    this.glue = glue;
    this.naming = naming;
  }

  /** For a lake whose {@code lake.catalog} is set, which must then be {@code {type: glue}}. */
  public static GlueTables open(LakeAccess lake, String format) {
    if (lake.catalog().size() > 1 || !Names.same(lake.catalog().getOrDefault("type", ""), "glue")) {
      throw VarveException.wrongSettings(
          "A %s lake needs no catalog. Leave out lake.catalog, or write {type: glue} to register"
              + " its tables in Glue.",
          format);
    }
    if (lake.root().isLocal()) {
      throw VarveException.wrongSettings(
          "Glue is for a lake on S3, but lake.path is %s. Leave out lake.catalog.", lake.root());
    }
    return new GlueTables(
        Clients.build(GlueClient.builder()), new Naming(true, lake.naming().namespacePrefix()));
  }

  /** Glue keeps names in lower case. */
  public static Column column(String name, Type type) {
    return Column.builder().name(Names.fold(name)).type(hiveType(type)).build();
  }

  public String database(TableName table) {
    return naming.namespace(table);
  }

  public static String name(TableName table) {
    return PLAIN.name(table.name());
  }

  /** Fails if Glue has a table of this name whose files are elsewhere. */
  public void requireFree(TableName table, Location folder) {
    call(table, glue -> find(table, folder.text()));
  }

  /** Creates the table and its database, or updates it. One that is right already is left alone. */
  public void register(Entry entry) {
    call(
        entry.name(),
        glue -> {
          for (int tries = 1; ; tries++) {
            try {
              find(entry.name(), entry.storage().location())
                  .ifPresentOrElse(old -> update(old, entry), () -> create(entry));
              return true;
            } catch (AlreadyExistsException | ConcurrentModificationException e) {
              if (tries == TRIES) {
                throw e;
              }
            }
          }
        });
  }

  /**
   * Points the entries of tables that were moved at their new folders. Tables that Glue lacks count
   * as added, and are for the caller to register.
   */
  public Recovery recover(List<TableName> tables, LakeAccess lake) {
    List<String> added = new ArrayList<>();
    Map<TableName, Table> moved = new TreeMap<>();
    for (TableName table : tables) {
      Table found = call(table, glue -> get(table)).orElse(null);
      if (found == null) {
        added.add(table.toString());
      } else if (!liesIn(found, lake.folder(table).text())
          && StringUtils.stripEnd(location(found), "/")
              .endsWith("/" + table.namespace() + "/" + table.name())) {
        OldPlace.requireVacated(
            database(table) + "." + name(table), Location.parse(location(found)));
        moved.put(table, found);
      }
    }
    moved.forEach(
        (table, old) ->
            call(table, glue -> glue.updateTable(relocation(table, old, lake.folder(table)))));
    return new Recovery(
        added, List.of(), moved.keySet().stream().map(TableName::toString).toList(), List.of());
  }

  /** Deletes the entry, if it is of a table in this folder and has the format's parameters. */
  public void remove(TableName table, Location folder, Map<String, String> parameters) {
    try {
      if (get(table)
          .filter(found -> liesIn(found, folder.text()))
          .filter(found -> found.parameters().entrySet().containsAll(parameters.entrySet()))
          .isPresent()) {
        glue.deleteTable(request -> request.databaseName(database(table)).name(name(table)));
      }
    } catch (EntityNotFoundException e) {
      // A rival, or a request that was repeated, has done the same.
    } catch (SdkException e) {
      throw new VarveException(
          ExitStatus.FAILED,
          "Cannot remove %s from Glue, which takes glue:DeleteTable: %s"
              .formatted(table, VarveException.describe(e)),
          e);
    }
  }

  /** Makes other requests about a table, such as for its partitions. */
  @CanIgnoreReturnValue
  public <T> T call(TableName table, Function<GlueClient, T> requests) {
    try {
      return requests.apply(glue);
    } catch (SdkException e) {
      throw new VarveException(
          ExitStatus.FAILED,
          "Cannot register %s in Glue: %s. The next run tries again."
              .formatted(table, VarveException.describe(e)),
          e);
    }
  }

  @Override
  public void close() {
    glue.close();
  }

  private Optional<Table> find(TableName table, String location) {
    Optional<Table> found = get(table);
    if (found.isPresent() && !liesIn(found.get(), location)) {
      throw VarveException.failed(
          "Glue has a table %s.%s already, whose files are not in %s. Drop it there, or set"
              + " lake.namespace_prefix. If the lake was moved, run 'varve recover'.",
          database(table), name(table), location);
    }
    return found;
  }

  private Optional<Table> get(TableName table) {
    try {
      return Optional.of(
          glue.getTable(request -> request.databaseName(database(table)).name(name(table)))
              .table());
    } catch (EntityNotFoundException e) {
      return Optional.empty();
    }
  }

  private static boolean liesIn(Table table, String location) {
    return location(table).equals(location) || location(table).equals(location + "/");
  }

  private static String location(Table table) {
    return Optional.ofNullable(table.storageDescriptor())
        .map(StorageDescriptor::location)
        .orElse("");
  }

  /** The entry stays, since comments and permissions hang on it. */
  private UpdateTableRequest relocation(TableName table, Table old, Location folder) {
    SerDeInfo serde = old.storageDescriptor().serdeInfo();
    Map<String, String> parameters = new TreeMap<>(serde.parameters());
    parameters.put("path", folder.text());
    StorageDescriptor storage =
        old.storageDescriptor().toBuilder()
            .location(folder.text())
            .serdeInfo(serde.toBuilder().parameters(parameters).build())
            .build();
    return request(old, new Entry(table, storage, old.partitionKeys(), Map.of()));
  }

  private void create(Entry entry) {
    String database = database(entry.name());
    TableInput table = input(entry, Map.of()).build();
    try {
      glue.createTable(request -> request.databaseName(database).tableInput(table));
    } catch (EntityNotFoundException e) {
      glue.createDatabase(request -> request.databaseInput(input -> input.name(database)));
      glue.createTable(request -> request.databaseName(database).tableInput(table));
    }
  }

  /** Glue would otherwise keep every version, and it has a quota of them. */
  private void update(Table old, Entry entry) {
    if (described(old.storageDescriptor().columns()).equals(described(entry.storage().columns()))
        && described(old.partitionKeys()).equals(described(entry.partitionKeys()))
        && old.parameters().entrySet().containsAll(entry.parameters().entrySet())) {
      return;
    }
    Map<String, String> comments = new HashMap<>();
    old.storageDescriptor()
        .columns()
        .forEach(column -> comments.put(column.name(), column.comment()));
    List<Column> columns =
        entry.storage().columns().stream()
            .map(column -> column.copy(copy -> copy.comment(comments.get(column.name()))))
            .toList();
    StorageDescriptor storage = entry.storage().copy(copy -> copy.columns(columns));
    glue.updateTable(
        request(old, new Entry(entry.name(), storage, entry.partitionKeys(), entry.parameters())));
  }

  private UpdateTableRequest request(Table old, Entry entry) {
    return UpdateTableRequest.builder()
        .databaseName(database(entry.name()))
        .tableInput(
            input(entry, old.parameters())
                .description(old.description())
                .owner(old.owner())
                .build())
        .versionId(old.versionId())
        .skipArchive(true)
        .build();
  }

  private static TableInput.Builder input(Entry entry, Map<String, String> others) {
    Map<String, String> parameters = new TreeMap<>(others);
    parameters.put("EXTERNAL", "TRUE");
    parameters.putAll(entry.parameters());
    return TableInput.builder()
        .name(name(entry.name()))
        .tableType("EXTERNAL_TABLE")
        .storageDescriptor(entry.storage())
        .partitionKeys(entry.partitionKeys())
        .parameters(parameters);
  }

  private static List<List<String>> described(List<Column> columns) {
    return columns.stream().map(column -> Arrays.asList(column.name(), column.type())).toList();
  }

  private static String hiveType(Type type) {
    if (type instanceof Type.Struct struct) {
      return struct.fields().stream()
          .map(field -> Names.fold(field.name()) + ":" + hiveType(field.type()))
          .collect(joining(",", "struct<", ">"));
    }
    if (type instanceof Type.ListOf list) {
      return "array<" + hiveType(list.element()) + ">";
    }
    if (type instanceof Type.MapOf map) {
      return "map<" + hiveType(map.key()) + "," + hiveType(map.value()) + ">";
    }
    return OTHER_NAMES.getOrDefault(type, type.spelling());
  }
}

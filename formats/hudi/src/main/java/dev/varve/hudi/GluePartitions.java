package dev.varve.hudi;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.aws.GlueTables;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionFailureEntry;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequestEntry;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.ErrorDetail;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.PartitionError;
import software.amazon.awssdk.services.glue.model.PartitionInput;
import software.amazon.awssdk.services.glue.model.PartitionValueList;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;

/** One table's partitions in Glue. */
final class GluePartitions {
  private static final int WRITES_IN_A_REQUEST = 100;
  private static final int DELETES_IN_A_REQUEST = 25;

  /** A rival, or a request that was repeated, has done the same. */
  private static final Set<String> HARMLESS =
      Set.of("AlreadyExistsException", "EntityNotFoundException");

  private final GlueTables glue;
  private final TableName name;
  private final String database;
  private final String table;

  GluePartitions(GlueTables glue, TableName name) {
    this.glue = glue;
    this.name = name;
    this.database = glue.database(name);
    this.table = GlueTables.name(name);
  }

  /** Takes each partition by its values. Athena refuses one whose columns are out of date. */
  void add(Map<List<String>, StorageDescriptor> wanted) {
    Map<List<String>, StorageDescriptor> present = new HashMap<>();
    list().forEach(partition -> present.put(partition.values(), partition.storageDescriptor()));
    List<PartitionInput> missing = new ArrayList<>();
    List<BatchUpdatePartitionRequestEntry> stale = new ArrayList<>();
    wanted.forEach(
        (values, storage) -> {
          PartitionInput input =
              PartitionInput.builder().values(values).storageDescriptor(storage).build();
          StorageDescriptor old = present.get(values);
          if (old == null) {
            missing.add(input);
          } else if (!old.columns().equals(storage.columns())
              || !old.location().equals(storage.location())) {
            stale.add(
                BatchUpdatePartitionRequestEntry.builder()
                    .partitionValueList(values)
                    .partitionInput(input)
                    .build());
          }
        });
    inBatches(
        missing,
        WRITES_IN_A_REQUEST,
        (client, batch) ->
            client
                .batchCreatePartition(
                    r -> r.databaseName(database).tableName(table).partitionInputList(batch))
                .errors()
                .stream()
                .map(PartitionError::errorDetail));
    inBatches(
        stale,
        WRITES_IN_A_REQUEST,
        (client, batch) ->
            client
                .batchUpdatePartition(r -> r.databaseName(database).tableName(table).entries(batch))
                .errors()
                .stream()
                .map(BatchUpdatePartitionFailureEntry::errorDetail));
  }

  void keepOnly(Collection<StorageDescriptor> wanted) {
    Set<String> locations = wanted.stream().map(StorageDescriptor::location).collect(toSet());
    inBatches(
        list().stream()
            .filter(partition -> !locations.contains(partition.storageDescriptor().location()))
            .map(partition -> PartitionValueList.builder().values(partition.values()).build())
            .toList(),
        DELETES_IN_A_REQUEST,
        (client, batch) ->
            client
                .batchDeletePartition(
                    r -> r.databaseName(database).tableName(table).partitionsToDelete(batch))
                .errors()
                .stream()
                .map(PartitionError::errorDetail));
  }

  private List<Partition> list() {
    return glue.call(
        name,
        client -> {
          try {
            return client
                .getPartitionsPaginator(request -> request.databaseName(database).tableName(table))
                .stream()
                .flatMap(page -> page.partitions().stream())
                .toList();
          } catch (EntityNotFoundException e) {
            return List.of();
          }
        });
  }

  /** Such a request succeeds even if its parts do not. */
  private <T> void inBatches(
      List<T> items, int size, BiFunction<GlueClient, List<T>, Stream<ErrorDetail>> request) {
    for (int from = 0; from < items.size(); from += size) {
      List<T> batch = items.subList(from, Math.min(items.size(), from + size));
      Optional<ErrorDetail> error =
          glue.call(name, client -> request.apply(client, batch))
              .filter(detail -> !HARMLESS.contains(detail.errorCode()))
              .findFirst();
      if (error.isPresent()) {
        throw VarveException.external(
            "Cannot register the partitions of %s in Glue: %s. The next run tries again.",
            name, error.get().errorMessage());
      }
    }
  }
}

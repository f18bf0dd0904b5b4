package dev.varve.aws;

import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.internal.command.init.definitions.GlueDefinitions;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.Table;

/** Reads the tables of a Glue database, for {@code init}. */
public final class GlueTableReader implements GlueDefinitions.Reader {
  @Override
  public List<GlueDefinitions.Table> tables(String database) {
    try (GlueClient glue = Clients.build(GlueClient.builder())) {
      return glue.getTablesPaginator(request -> request.databaseName(database)).stream()
          .flatMap(page -> page.tableList().stream())
          .filter(table -> table.storageDescriptor() != null)
          .map(table -> describe(database, table))
          .toList();
    } catch (EntityNotFoundException e) {
      throw VarveException.wrongSettings(
          "Glue has no database %s. Check the name, the account and the region.", database);
    } catch (SdkException e) {
      throw VarveException.causedBy(
          e,
          "Cannot read the Glue database %s, which takes glue:GetTables: %s",
          database,
          VarveException.describe(e));
    }
  }

  private static GlueDefinitions.Table describe(String database, Table table) {
    return new GlueDefinitions.Table(
        database,
        table.name(),
        table.storageDescriptor().columns().stream()
            .map(column -> Map.entry(column.name(), requireNonNullElse(column.type(), "")))
            .toList(),
        table.parameters());
  }
}

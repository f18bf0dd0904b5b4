package dev.varve.iceberg;

import dev.varve.Recovery;
import dev.varve.VarveException;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;

/** Opens Iceberg lakes. By default the catalog is a SQLite file in the lake's folder. */
public final class IcebergFormat implements TableFormat {
  private static final String CANNOT_OPEN = "Cannot open the catalog of %s: %s";

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public Catalog open(LakeAccess lake) {
    return open(lake, CatalogSettings.of(lake));
  }

  @Override
  public Recovery recover(LakeAccess lake) {
    CatalogSettings settings = CatalogSettings.of(lake);
    Optional<Path> damaged =
        lake.root().isLocal()
            ? Optional.of(SqliteFile.in(lake.root().path()))
                .filter(file -> file.uri().equals(settings.properties().get(CatalogProperties.URI)))
                .flatMap(SqliteFile::setAsideIfDamaged)
            : Optional.empty();
    try (IcebergCatalog catalog = open(lake, settings)) {
      Recovery done = catalog.recovery().recover();
      List<String> notes = new ArrayList<>(done.notes());
      damaged.ifPresent(file -> notes.add(0, "The damaged catalog is kept as " + file + "."));
      return new Recovery(done.added(), done.updated(), done.moved(), notes);
    } catch (VarveException e) {
      throw e;
    } catch (RuntimeException e) {
      throw VarveException.causedBy(
          e,
          "Cannot recover the catalog of %s: %s. No file was deleted, so try again.",
          lake.root(),
          settings.describe(e));
    }
  }

  private static IcebergCatalog open(LakeAccess lake, CatalogSettings settings) {
    boolean localJdbc =
        lake.root().isLocal()
            && CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC.equalsIgnoreCase(
                settings.properties().get(CatalogUtil.ICEBERG_CATALOG_TYPE));
    try {
      return new IcebergCatalog(
          localJdbc
              ? LocalJdbcCatalog.open(settings)
              : CatalogUtil.buildIcebergCatalog(settings.name(), settings.properties(), null),
          settings,
          lake);
    } catch (RuntimeException e) {
      // Iceberg refuses a catalog's properties with these exceptions.
      throw e instanceof IllegalArgumentException || e instanceof UnsupportedOperationException
          ? VarveException.failed(CANNOT_OPEN, lake.root(), settings.describe(e))
          : VarveException.causedBy(e, CANNOT_OPEN, lake.root(), settings.describe(e));
    }
  }

  /** Discards Iceberg's metrics. */
  public static final class Silence implements org.apache.iceberg.metrics.MetricsReporter {
    @Override
    public void report(org.apache.iceberg.metrics.MetricsReport report) {}
  }
}

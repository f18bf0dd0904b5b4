package dev.varve.iceberg;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Asks a catalog for a table's metadata file without reading it. It may lie in a bucket that is
 * gone or closed, which Iceberg would try for over a minute. Iceberg has no call for this, so the
 * catalog is opened again with a file layer that only reports what it is asked to read.
 */
final class Pointers implements Closeable {
  private final CatalogSettings settings;
  private @Nullable Catalog catalog;

  Pointers(CatalogSettings settings) {
    this.settings = settings;
  }

  /** Empty if the catalog has no such table. */
  synchronized Optional<String> of(TableIdentifier table) {
    if (catalog == null) {
      Map<String, String> properties = new HashMap<>(settings.properties());
      properties.put(CatalogProperties.FILE_IO_IMPL, NoFiles.class.getName());
      catalog = CatalogUtil.buildIcebergCatalog(settings.name(), properties, null);
    }
    try {
      // A catalog may ignore the choice of a file layer.
      return Optional.of(
          ((BaseTable) catalog.loadTable(table)).operations().current().metadataFileLocation());
    } catch (NotRead e) {
      return Optional.of(e.location);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return Optional.empty();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (catalog instanceof Closeable closeable) {
      closeable.close();
    }
  }

  /** Of the one class of failure after which Iceberg does not try again. */
  private static final class NotRead extends NotFoundException {
    private static final long serialVersionUID = 1L;

    private final String location;

    NotRead(String location) {
      super("Not read: %s", location);
      this.location = location;
    }
  }

  /** Iceberg makes it by name. */
  public static final class NoFiles implements FileIO {
    private static final long serialVersionUID = 1L;

    @Override
    public InputFile newInputFile(String location) {
      throw new NotRead(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      throw new UnsupportedOperationException("It only reports reads");
    }

    @Override
    public void deleteFile(String location) {
      throw new UnsupportedOperationException("It only reports reads");
    }
  }
}

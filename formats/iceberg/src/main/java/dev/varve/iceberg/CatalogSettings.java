package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.S3Addresses;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A catalog's properties, with Varve's defaults filled in.
 *
 * @param ownFolder where all the tables must lie, if the catalog cannot vouch for them
 */
record CatalogSettings(
    String name, Kind kind, Map<String, String> properties, @Nullable Location ownFolder) {
  private static final String DEFAULT_NAME = "varve";
  private static final String S3_FILE_IO = "org.apache.iceberg.aws.s3.S3FileIO";

  /** The catalogs that need care of their own. */
  enum Kind {
    JDBC,
    GLUE,
    REST,
    OTHER
  }

  static CatalogSettings of(LakeAccess lake) {
    Map<String, String> properties = new HashMap<>(lake.catalog());
    String name = requireNonNullElse(properties.remove("name"), DEFAULT_NAME);
    if (!properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
      properties.putIfAbsent(
          CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC);
    }
    Kind kind = kind(properties);
    Location root = lake.root();
    // To a REST catalog, the warehouse is a name.
    if (kind != Kind.REST) {
      properties.putIfAbsent(CatalogProperties.WAREHOUSE_LOCATION, LocalFileIO.location(root));
    }
    String warehouse = properties.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    if (root.isLocal() && !warehouse.startsWith("s3")) {
      properties.putIfAbsent(CatalogProperties.FILE_IO_IMPL, LocalFileIO.class.getName());
    } else {
      properties.putIfAbsent(CatalogProperties.FILE_IO_IMPL, S3_FILE_IO);
      if (S3Addresses.byPath() || properties.containsKey("s3.endpoint")) {
        properties.putIfAbsent("s3.path-style-access", "true");
      }
    }
    // Iceberg would log a report for every scan and commit.
    properties.putIfAbsent(
        CatalogProperties.METRICS_REPORTER_IMPL, IcebergFormat.Silence.class.getName());
    if (kind == Kind.JDBC) {
      completeJdbc(properties, lake);
    }
    Location ownFolder =
        kind == Kind.GLUE ? Location.parse(warehouse) : lake.catalog().isEmpty() ? root : null;
    return new CatalogSettings(name, kind, properties, ownFolder);
  }

  /** A failure's message, without the properties that may hold secrets. */
  String describe(RuntimeException failure) {
    String text = VarveException.describe(failure);
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (property
          .getKey()
          .matches("uri|credential|token|.*(password|secret|-token|header\\.).*")) {
        text = text.replace(property.getValue(), "its " + property.getKey());
      }
    }
    return SqliteFile.isDamage(failure)
        ? text
            + ". The catalog is damaged; 'varve recover' makes it again from the tables' folders."
        : text;
  }

  /** False for a table that the catalog cannot vouch for, and that lies somewhere else. */
  boolean isInLake(String location) {
    return ownFolder == null || real(ownFolder).contains(real(Location.parse(location)));
  }

  /** Whether the catalog is a file in the lake's folder, which a copy of the lake has to itself. */
  boolean catalogLiesIn(Location root) {
    String uri = properties.getOrDefault(CatalogProperties.URI, "");
    return root.isLocal()
        && (uri.equals(SqliteFile.in(root.path()).uri()) || uri.contains(":" + root + "/"));
  }

  /**
   * Where a new table goes. Varve names the folders of Glue's tables, and other catalogs their own.
   */
  Location usualFolder(TableName table, TableIdentifier id) {
    return Location.parse(requireNonNull(properties.get(CatalogProperties.WAREHOUSE_LOCATION)))
        .child(kind == Kind.GLUE ? table.namespace() : id.namespace().toString())
        .child(id.name());
  }

  /** The file layer, for files of which the catalog has no table. A REST catalog has none. */
  FileIO newFileIo() {
    return CatalogUtil.loadFileIO(properties.get(CatalogProperties.FILE_IO_IMPL), properties, null);
  }

  @Override
  public String toString() {
    return name;
  }

  static Location real(Location location) {
    try {
      return location.isLocal() && Files.exists(location.path())
          ? Location.of(location.path().toRealPath())
          : location;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Kind kind(Map<String, String> properties) {
    String named =
        properties.getOrDefault(
            CatalogUtil.ICEBERG_CATALOG_TYPE,
            properties.getOrDefault(CatalogProperties.CATALOG_IMPL, ""));
    return Stream.of(Kind.values())
        .filter(
            kind -> Names.fold(named).matches("(.*\\.)?" + Names.fold(kind.name()) + "(catalog)?"))
        .findFirst()
        .orElse(Kind.OTHER);
  }

  private static void completeJdbc(Map<String, String> properties, LakeAccess lake) {
    if (!properties.containsKey(CatalogProperties.URI)) {
      if (!lake.root().isLocal()) {
        throw VarveException.wrongSettings(
            "The lake %s needs a catalog that outlives this machine. In varve.yaml, set"
                + " lake.catalog to {type: glue}, {type: rest, uri: ...} or {type: jdbc, uri:"
                + " ...}.",
            lake.root());
      }
      SqliteFile file = SqliteFile.in(lake.root().path());
      boolean absent = lake.readOnly() && !Files.exists(file.path());
      if (!absent) {
        createFolder(lake.root().path());
      }
      properties.put(CatalogProperties.URI, absent ? "jdbc:sqlite::memory:" : file.uri());
    }
    if (properties.getOrDefault(CatalogProperties.URI, "").contains("sqlite:")) {
      // SQLite takes one writer at a time, and by default fails instead of waiting.
      properties.putIfAbsent("jdbc.busy_timeout", "60000");
      properties.putIfAbsent(CatalogProperties.CLIENT_POOL_SIZE, "1");
    }
  }

  private static void createFolder(Path lake) {
    try {
      LocalStore.createFolder(lake);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make the folder " + lake, e);
    }
  }
}

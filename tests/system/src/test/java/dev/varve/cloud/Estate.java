package dev.varve.cloud;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.QueryOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.LocalAws;
import dev.varve.testing.Tables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A raw bucket and a lake bucket, by default with Glue as the catalog. */
final class Estate {
  static final String S3_FILES = "org.apache.iceberg.aws.s3.S3FileIO";

  final LocalAws aws = LocalAws.get();
  final String raw = aws.newBucket();
  final String lake = aws.newBucket();
  final String prefix = aws.newName() + "_";

  private Map<String, String> catalog = Map.of("type", "glue");
  private Settings settings =
      Settings.empty()
          .with("source.path", "s3://" + raw + "/dms")
          .with("lake.path", "s3://" + lake + "/lake")
          .with("lake.namespace_prefix", prefix)
          .with("defaults.key", "id");

  @CanIgnoreReturnValue
  Estate with(String name, Object value) {
    settings = settings.with(name, value);
    return this;
  }

  @CanIgnoreReturnValue
  Estate catalog(Map<String, String> properties) {
    catalog = properties;
    return this;
  }

  @CanIgnoreReturnValue
  Estate put(String path, String text) {
    aws.put(raw, "dms/" + path, text);
    return this;
  }

  Varve varve() {
    return Varve.open(settings.with("lake.catalog", catalog));
  }

  @CanIgnoreReturnValue
  RunReport run() {
    RunReport report = varve().run();
    assertThat(report.exitStatus()).as(report.toString()).isEqualTo(ExitStatus.DONE);
    return report;
  }

  List<String> query(String sql) {
    List<String> rows = new ArrayList<>();
    varve().query(sql, QueryOptions.now(), row -> rows.add(String.join(" | ", row)));
    return rows;
  }

  /** For a format whose paths are relative, so that its own reader can take a copy. */
  Tables download(Path folder, Format format) {
    for (S3Object object :
        aws.s3().listObjectsV2Paginator(request -> request.bucket(lake)).contents()) {
      Path copy = folder.resolve(object.key());
      Folders.create(copy.getParent());
      aws.s3().getObject(request -> request.bucket(lake).key(object.key()), copy);
    }
    return format.tables(folder.resolve("lake"));
  }

  /** Some columns of each row, sorted, as Iceberg's own reader gives them. */
  List<String> lines(String table, String... columns) {
    return inspect(
        table,
        found -> {
          List<String> lines = new ArrayList<>();
          try (CloseableIterable<Record> rows =
              IcebergGenerics.read(found).select(columns).build()) {
            rows.forEach(
                row ->
                    lines.add(
                        Stream.of(columns)
                            .map(column -> String.valueOf(row.getField(column)))
                            .collect(joining(" | "))));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          return lines.stream().sorted().toList();
        });
  }

  <T> T inspect(String table, Function<Table, T> question) {
    return inCatalog(all -> question.apply(all.loadTable(TableIdentifier.parse(prefix + table))));
  }

  <T> T inCatalog(Function<org.apache.iceberg.catalog.Catalog, T> work) {
    Map<String, String> properties = new HashMap<>(catalog);
    properties.putAll(
        Map.of("io-impl", S3_FILES, "s3.path-style-access", "true", "warehouse", "s3://" + lake));
    org.apache.iceberg.catalog.Catalog opened =
        CatalogUtil.buildIcebergCatalog("varve", properties, new Configuration());
    try (java.io.Closeable closing = (java.io.Closeable) opened) {
      return work.apply(opened);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.varve.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.timeline.TimelineUtils;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.io.LocalInputFile;

/**
 * Reads Hudi tables through Hudi's timeline and its view of the files, which know nothing of
 * Varve's journal. Columns are found by name, as Hudi's readers find them.
 */
public final class HudiLake implements Tables {
  private static final HadoopStorageConfiguration STORAGE =
      new HadoopStorageConfiguration(new Configuration());

  static {
    // Reading version 9's instants makes Avro load classes by name, which it must be told to trust.
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type -> type.getPackageName().equals("org.apache.hudi.avro.model")));
  }

  private final Path folder;

  public HudiLake(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  @Override
  public boolean exists(String table) {
    return Files.exists(folder(table).resolve(".hoodie/hoodie.properties"))
        && !readable(open(table)).isEmpty();
  }

  @Override
  public List<Row> rows(String table) {
    if (!exists(table)) {
      return List.of();
    }
    HoodieTableMetaClient client = open(table);
    return read(client, commits(client).lastInstant().get());
  }

  @Override
  public List<List<Row>> rowsAtEachCommit(String table) {
    if (!exists(table)) {
      return List.of();
    }
    HoodieTableMetaClient client = open(table);
    return readable(client).stream().map(commit -> read(client, commit)).toList();
  }

  @Override
  public long dataFiles(String table) {
    HoodieTableMetaClient client = open(table);
    return files(client, commits(client).lastInstant().get()).size();
  }

  @Override
  public long deadRows(String table) {
    return 0;
  }

  public Path folder(String table) {
    return folder.resolve(table.replaceFirst("\\.", "/"));
  }

  public HoodieTimeline commits(String table) {
    return commits(open(table));
  }

  private HoodieTableMetaClient open(String table) {
    return HoodieTableMetaClient.builder()
        .setConf(STORAGE)
        .setBasePath(folder(table).toString())
        .build();
  }

  private static HoodieTimeline commits(HoodieTableMetaClient client) {
    return client.getCommitsTimeline().filterCompletedInstants();
  }

  /** Those to which Hudi lets a reader travel, but for the empty one that founds a table. */
  private static List<HoodieInstant> readable(HoodieTableMetaClient client) {
    List<HoodieInstant> all = commits(client).getInstants();
    List<HoodieInstant> allowed = all.stream().filter(commit -> mayTravel(client, commit)).toList();
    return client.getActiveTimeline().getCleanerTimeline().empty()
        ? allowed.stream().skip(1).toList()
        : allowed;
  }

  private static boolean mayTravel(HoodieTableMetaClient client, HoodieInstant commit) {
    try {
      TimelineUtils.validateTimestampAsOf(client, commit.requestedTime());
      return true;
    } catch (IllegalArgumentException cleaned) {
      return false;
    }
  }

  private static List<HoodieBaseFile> files(HoodieTableMetaClient client, HoodieInstant commit) {
    HoodieLocalEngineContext context = new HoodieLocalEngineContext(STORAGE);
    try (HoodieTableFileSystemView view =
        HoodieTableFileSystemView.fileListingBasedFileSystemView(
            context, client, commits(client))) {
      return FSUtils.getAllPartitionPaths(context, client, false).stream()
          .flatMap(
              partition -> view.getLatestBaseFilesBeforeOrOn(partition, commit.requestedTime()))
          .toList();
    }
  }

  private static List<Row> read(HoodieTableMetaClient client, HoodieInstant commit) {
    // Other formats' tables lack the columns that hold the results of partition transforms.
    List<String> added =
        Stream.of(client.getTableConfig().getPartitionFields().orElse(new String[0]))
            .filter(column -> column.matches(".*_(year|month|day|hour|bucket|trunc)"))
            .toList();
    List<Row> rows = new ArrayList<>();
    try {
      Schema schema = new TableSchemaResolver(client).getTableSchema(commit, false).toAvroSchema();
      for (HoodieBaseFile file : files(client, commit)) {
        LocalInputFile input = new LocalInputFile(Path.of(file.getStoragePath().toUri().getPath()));
        PlainParquetConfiguration settings =
            new PlainParquetConfiguration(Map.of("parquet.avro.add-list-element-records", "false"));
        try (ParquetReader<GenericRecord> reader =
            AvroParquetReader.<GenericRecord>builder(input, settings)
                .withDataModel(new GenericData())
                .build()) {
          for (GenericRecord row = reader.read(); row != null; row = reader.read()) {
            Map<String, Object> values = members(schema, row);
            values.keySet().removeAll(added);
            rows.add(new Row(values));
          }
        }
      }
    } catch (Exception e) {
      throw new AssertionError("Cannot read " + client.getBasePath(), e);
    }
    return rows;
  }

  private static Map<String, Object> members(Schema schema, GenericRecord record) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (Schema.Field field : schema.getFields()) {
      Object stored = record.hasField(field.name()) ? record.get(field.name()) : null;
      values.put(field.name(), value(field.schema(), stored));
    }
    return values;
  }

  private static Object value(Schema optional, Object stored) {
    if (stored == null) {
      return null;
    }
    Schema type = optional.getTypes().get(1);
    if (type.getLogicalType() != null) {
      return logical(type.getLogicalType(), stored);
    }
    return switch (type.getType()) {
      case RECORD -> members(type, (GenericRecord) stored);
      case ARRAY ->
          ((List<?>) stored).stream().map(item -> value(type.getElementType(), item)).toList();
      case MAP -> {
        Map<String, Object> entries = new LinkedHashMap<>();
        ((Map<?, ?>) stored)
            .forEach((key, item) -> entries.put(key.toString(), value(type.getValueType(), item)));
        yield entries;
      }
      case STRING -> ((CharSequence) stored).toString();
      case LONG -> stored instanceof Integer narrow ? Long.valueOf(narrow) : (Long) stored;
      default -> stored;
    };
  }

  private static Object logical(LogicalType type, Object stored) {
    if (stored instanceof BigDecimal) {
      return stored;
    }
    if (type instanceof LogicalTypes.Decimal decimal) {
      return stored instanceof GenericFixed fixed
          ? new BigDecimal(new BigInteger(fixed.bytes()), decimal.getScale())
          : BigDecimal.valueOf(((Number) stored).longValue(), decimal.getScale());
    }
    if (type instanceof LogicalTypes.Date) {
      return LocalDate.ofEpochDay((Integer) stored);
    }
    Instant time = Instant.EPOCH.plus((Long) stored, ChronoUnit.MICROS);
    return type instanceof LogicalTypes.TimestampMicros
        ? time
        : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
  }
}

import static java.util.stream.Collectors.toMap;

import io.trino.Session;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.spi.type.SqlDate;
import io.trino.spi.type.SqlDecimal;
import io.trino.spi.type.SqlTime;
import io.trino.spi.type.SqlTimestamp;
import io.trino.spi.type.SqlTimestampWithTimeZone;
import io.trino.spi.type.SqlVarbinary;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.StandaloneQueryRunner;
import io.trino.testing.TestingSession;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.ObjectOutputStream;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Trino with its argument as a catalog's properties. Answers each line of SQL with its rows. */
public class Shell {
  public static void main(String[] arguments) {
    try {
      serve(arguments[0]);
    } catch (Throwable e) {
      e.printStackTrace();
    }
    // The engine's threads would keep the process alive, and its caller waiting.
    System.exit(0);
  }

  private static void serve(String catalog) throws Exception {
    ObjectOutputStream answers = new ObjectOutputStream(new FileOutputStream(FileDescriptor.out));
    System.setOut(System.err);
    Session session =
        TestingSession.testSessionBuilder()
            .setCatalog("varve")
            .setSchema("main")
            .setTimeZoneKey(TimeZoneKey.UTC_KEY)
            .build();
    // The testing server listens on loopback only.
    StandaloneQueryRunner trino = new StandaloneQueryRunner(session);
    trino.installPlugin(new IcebergPlugin());
    Map<String, String> properties =
        catalog.lines().map(line -> line.split("=", 2)).collect(toMap(p -> p[0], p -> p[1]));
    trino.createCatalog("varve", properties.remove("connector.name"), properties);
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String sql; (sql = lines.readLine()) != null; answers.flush()) {
      try {
        List<List<Object>> rows = new ArrayList<>();
        trino
            .execute(sql)
            .forEach(row -> rows.add(row.getFields().stream().map(Shell::plain).toList()));
        answers.writeObject(rows);
      } catch (RuntimeException e) {
        e.printStackTrace();
        answers.writeObject(e.toString());
      }
    }
  }

  private static Object plain(Object value) {
    return switch (value) {
      case SqlDecimal number -> number.toBigDecimal();
      case SqlDate date -> LocalDate.ofEpochDay(date.getDays());
      case SqlTime time -> LocalTime.ofNanoOfDay(time.getPicos() / 1000);
      case SqlTimestamp time -> time.toLocalDateTime();
      case SqlTimestampWithTimeZone time -> time.toZonedDateTime();
      case SqlVarbinary bytes -> bytes.getBytes();
      case null, default -> value;
    };
  }
}

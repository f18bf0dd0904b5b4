import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Flink with the catalog that its argument creates. Answers each line of SQL with its rows. */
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
    TableEnvironment flink =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of(
                    "execution.runtime-mode", "BATCH",
                    "parallelism.default", "1",
                    "table.exec.iceberg.infer-source-parallelism", "false",
                    "table.local-time-zone", "UTC",
                    "rest.bind-address", "127.0.0.1",
                    "jobmanager.bind-host", "127.0.0.1",
                    "taskmanager.bind-host", "127.0.0.1",
                    "taskmanager.host", "127.0.0.1")));
    // The tests must see each commit at once.
    flink.executeSql(catalog.replace(");", ", 'cache-enabled' = 'false')"));
    flink.useCatalog("varve");
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String sql; (sql = lines.readLine()) != null; answers.flush()) {
      try (CloseableIterator<Row> result = flink.executeSql(sql).collect()) {
        List<List<Object>> rows = new ArrayList<>();
        result.forEachRemaining(row -> rows.add(values(row)));
        answers.writeObject(rows);
      } catch (RuntimeException e) {
        e.printStackTrace();
        answers.writeObject(e.toString());
      }
    }
  }

  private static List<Object> values(Row row) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < row.getArity(); i++) {
      values.add(row.getField(i));
    }
    return values;
  }
}

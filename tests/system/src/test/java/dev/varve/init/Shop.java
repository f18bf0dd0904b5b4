package dev.varve.init;

import dev.varve.Draft;
import dev.varve.InitOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A shop's tables as DMS writes them without a header, and as each kind of schema has them. */
final class Shop {
  private static final String SEQUENCE = "2024030210000000" + "0".repeat(18);

  private Shop() {}

  /** Order 2 becomes order 3. The lines have only a load. */
  static Map<String, String> files() {
    return Map.of(
        "shop/orders/LOAD00000001.csv",
        """
        I,2024-03-01 10:00:00.000001,1,10115,12.50,2024-02-01 09:00:00,open,
        I,2024-03-01 10:00:00.000002,2,20095,8.00,2024-02-02 09:00:00,open,
        """,
        "shop/orders/20240302-100100000.csv",
        "U,2024-03-02 10:00:00.000000,1,10115,12.50,2024-02-01 09:00:00,paid," + SEQUENCE + "1\n",
        "shop/orders/20240303-100100000.csv",
        "U,2024-03-03 10:00:00.000000,3,20095,8.00,2024-02-02 09:00:00,open," + SEQUENCE + "2,2\n",
        "shop/order lines/LOAD00000001.csv",
        """
        I,2024-03-01 10:00:00.000003,1,trowel,2,
        I,2024-03-01 10:00:00.000004,1,lens,1,
        """);
  }

  static Pipeline in(Path folder) {
    Pipeline pipeline = Pipeline.in(folder);
    files().forEach(pipeline::write);
    return pipeline;
  }

  static Path schema(String name) {
    return Path.of("src/test/resources/dev/varve/init", name);
  }

  /** Drafts the pipeline's settings, over those that it has. */
  static Draft init(Pipeline pipeline, Path... schemas) {
    Settings settings = Settings.empty().from(pipeline.sourceFolder()).lake(pipeline.lakeFolder());
    Path file = pipeline.settingsFile();
    Draft draft =
        Varve.open(settings).init(new InitOptions(List.of(schemas), List.of(), file.getParent()));
    Folders.write(file, draft.yaml());
    return draft;
  }

  static Draft.Table table(Draft draft, String name) {
    return draft.tables().stream().filter(t -> t.name().equals(name)).findFirst().orElseThrow();
  }
}

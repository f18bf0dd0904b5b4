package dev.varve.init;

import static dev.varve.init.Shop.init;
import static dev.varve.init.Shop.table;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Draft;
import dev.varve.ExitStatus;
import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.testing.Pipeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys and layouts from each kind of schema. postgresql.sql is pg_dump's own output. */
class SchemaFilesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"postgresql.sql", "mysql.sql", "oracle.sql", "sqlserver.sql", "dms.json"})
  void headerlessFilesRunAsDrafted(String schema) {
    Pipeline shop = Shop.in(folder);

    Draft draft = init(shop, Shop.schema(schema));
    RunReport report = shop.run();

    assertThat(draft.warnings()).isEmpty();
    assertThat(draft.tables()).flatMap(Draft.Table::todo).isEmpty();
    assertThat(report.exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(table(draft, "shop.order lines").key())
        .map(Names::fold)
        .containsExactly("order_id", "key");
    assertThat(table(draft, "shop.order lines").columns())
        .map(Names::fold)
        .containsExactly(
            "committed_at", "order_id", "key", "quantity", "change_seq", "bi_order_id", "bi_key");
    Map<String, String> types = shop.lake().types("shop.orders");
    assertThat(types.values())
        .startsWith("long", "string", "decimal(12, 2)", "timestamp", "string");
    assertThat(
            shop.lake()
                .lines("shop.orders", types.keySet().stream().limit(6).toArray(String[]::new)))
        .containsExactly(
            "1 | 10115 | 12.50 | 2024-02-01T09:00 | paid | 2024-03-02T10:00:00Z",
            "3 | 20095 | 8.00 | 2024-02-02T09:00 | open | 2024-03-03T10:00:00Z");
  }

  @Test
  void savedFormsOfADumpGiveTheSameSettings() throws IOException {
    Pipeline shop = Shop.in(folder);
    String text = Files.readString(Shop.schema("sqlserver.sql"));
    String expected = init(shop, Shop.schema("sqlserver.sql")).yaml();
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }

    for (byte[] saved :
        List.of(
            ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_16LE),
            ("\uFEFF" + text.replace("\t", "\u00A0")).getBytes(UTF_8),
            ("-- Gr\u00F6\u00DFe\n" + text).getBytes(ISO_8859_1),
            ("```sql\n" + text + "```\n").getBytes(UTF_8),
            packed.toByteArray())) {
      Path file = Files.write(folder.resolve("sqlserver.sql"), saved);
      assertThat(init(shop, file).yaml()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          PGDMP                                          | pg_restore
          SELECT 1;                                      | defines no table
          CREATE TABLE a (b text DEFAULT 'x);            | line 1: a quote
          CREATE TABLE a (b int, c                       | line 1 is not closed
          {"Tables": [{"TableColumns": []}]}             | has no TableName
          {"Tables": [                                   | Correct the JSON
          /* mine */ [{"TableColumns": []}]              | has no TableName
          CREATE TABLE a (b\7 int, c int);               | control character
          """)
  void unusableSchemaIsNamed(String text, String message) throws IOException {
    Path file = Files.writeString(folder.resolve("schema.txt"), text);

    assertThatThrownBy(() -> init(Shop.in(folder), file))
        .isInstanceOf(VarveException.class)
        .hasMessageContainingAll("schema.txt", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (a int PRIMARY KEY, total numeric(9,2), z text, p timestamp, s text, x text) | room for 5
          (a int PRIMARY KEY, z text, p timestamp, total numeric(9,2), s text)         | place of p
          (a int PRIMARY KEY, s text); ALTER TABLE orders ADD z text AFTER a           | not known
          """)
  void layoutThatDoesNotFitIsOnlyShown(String columns, String reason) throws IOException {
    Pipeline shop = Shop.in(folder).remove("shop/order lines");

    Draft draft =
        init(shop, Files.writeString(folder.resolve("s.sql"), "CREATE TABLE orders " + columns));

    assertThat(table(draft, "shop.orders").todo()).singleElement().asString().contains(reason);
    assertThat(shop.run().exitStatus()).isEqualTo(ExitStatus.FAILED);
    assertThat(shop.lake().rows("shop.orders")).isEmpty();
  }

  @Test
  void columnNewerThanTheDumpIsNotTakenForAnOldKey() throws IOException {
    Pipeline items =
        Pipeline.in(folder)
            .write("items/LOAD00000001.csv", "1,bolt\n2,nut\n")
            .write("items/20240302-100000000.csv", "U,1,bolt,2\n");
    Path schema =
        Files.writeString(
            folder.resolve("s.sql"), "create table items (id int primary key, name text)");

    Draft draft = init(items, schema);
    items.run();

    assertThat(table(draft, "main.items").todo()).singleElement().asString().contains("field_3");
    assertThat(items.lake().lines("main.items", "id", "field_3"))
        .containsExactly("1 | 2", "2 | NULL");
  }

  @Test
  void eachSchemasTableGetsItsOwnKeyAndOneWithoutFilesIsKeptReady() throws IOException {
    Pipeline source =
        Pipeline.in(folder)
            .write("a/items/1.csv", "Op,x,y\nI,1,2\n")
            .write("b/items/1.csv", "Op,x,y\nI,1,2\n")
            .write("c/items/1.csv", "Op,x,y\nI,1,2\n");
    Path schema =
        Files.writeString(
            folder.resolve("s.sql"),
            """
            CREATE TABLE a.items (x int, y int); CREATE TABLE b.items (x int, y int);
            CREATE TABLE a.empty (x int PRIMARY KEY); CREATE TABLE other.unused (x int PRIMARY KEY);
            ALTER TABLE a.items ADD PRIMARY KEY (x), ADD KEY by_y (y);
            ALTER TABLE b.items ADD (CONSTRAINT pk PRIMARY KEY (y));
            """);

    assertThat(init(source, schema).tables())
        .map(table -> table.name() + table.key())
        .containsExactly("a.empty[x]", "a.items[x]", "b.items[y]", "c.items[]");
  }

  @Test
  void whatIsPassedOverIsSaid() throws IOException {
    Path schema =
        Files.writeString(
            folder.resolve("s.sql"),
            """
            CREATE TABLE a (x int);
            CREATE TABLE b AS SELECT 1;
            ALTER TABLE c ADD PRIMARY KEY (x);
            """);

    assertThat(init(Shop.in(folder), schema).warnings())
        .satisfiesExactly(
            copy -> assertThat(copy).startsWith("s.sql, line 2: the table 'b'"),
            key -> assertThat(key).startsWith("s.sql, line 3: the key of 'c'"));
  }

  @Test
  void namesStayText() throws IOException {
    String name = "a: #\"b\"\nmode: append";
    Pipeline items = Pipeline.in(folder).write("it's #1/LOAD00000001.csv", "1,no\n");
    Path schema =
        Files.writeString(
            folder.resolve("s.sql"),
            "CREATE TABLE \"it's #1\" (\"%s\" int PRIMARY KEY, \"null\" text)"
                .formatted(name.replace("\"", "\"\"")));

    init(items, schema);
    items.run();

    assertThat(items.lake().lines("main.it's #1", name, "null")).containsExactly("1 | no");
  }
}

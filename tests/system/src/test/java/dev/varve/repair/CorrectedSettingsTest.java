package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.localdatabases.LocalPostgres;
import dev.varve.localdatabases.SqlDatabase;
import dev.varve.testing.Format;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Installed;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rebuild applies corrected settings to old input, without the source. */
@Tag("slow")
class CorrectedSettingsTest extends Story {
  private static final String BERLIN = "key: id, time: ts, time_zone: Europe/Berlin";
  private static final String EVENT =
      "{'op':'u','before':%s,'after':{%s},'source':{'name':'db','schema':'main','table':'items','ts_ms':170925120%d000,'lsn':%3$d}}";

  private static String event(String before, String after, int position) {
    return EVENT.formatted(before, after, position).replace('\'', '"');
  }

  /** With the source out of reach. */
  private RunReport rebuild() {
    Path away = folder.resolve("away");
    assertThat(pipeline.sourceFolder().toFile().renameTo(away.toFile())).isTrue();
    RunReport report = varve().rebuild(List.of("items"));
    assertThat(away.toFile().renameTo(pipeline.sourceFolder().toFile())).isTrue();
    return report;
  }

  /** The settings stop the table with some words, and a rebuild gives the tables of a new lake. */
  private void correct(String settings, String... words) {
    table(settings);
    assertThat(failingRun()).contains("'varve rebuild main.items'").contains(words);
    sound(rebuild());
    FreshLake.assertSame(pipeline, "main.items");
  }

  private static String notes(TableReport report) {
    return String.join("\n", report.notes());
  }

  @ParameterizedTest
  @CsvSource({"ICEBERG, true", "DELTA, false", "HUDI, false"})
  void typesNarrowAndComeBack(Format format, boolean inTasks) {
    pipeline = Pipeline.in(folder, format);
    if (inTasks) {
      pipeline.inTasksOf("1KB");
    }
    String table = "key: id, time: ts, changelog: {partition_by: [day(_changed_at)]}, columns: ";
    table(table + "{id: long, n: string, code: string}");
    file("items/LOAD00000001.csv", "ts,id,n,code", "2024-03-01,1,1.50,7", "2024-03-01,2,2,8");
    file(
        "items/a.csv",
        "Op,ts,id,n,code,BI_id",
        "U,2024-03-02,3,n/a,__debezium_unavailable_value,2",
        "D,2024-03-03,1,gone,,");
    parquet(
        "items/b.parquet",
        "SELECT 'I' AS Op, TIMESTAMP '2024-03-04' AS ts, 4 AS id, 1.125::DOUBLE AS n, 9 AS code");
    run();

    table(table + "{id: int, n: 'decimal(9,2)', code: null}");
    assertThat(failingRun()).contains("'n' is string and is now declared as decimal(9,2)");
    assertThat(rebuild().exitStatus().code()).isEqualTo(3);
    assertThat(mirror("id", "n", "code")).containsExactly("2 | 2.00 | 8");

    table(table + "{id: int, n: string, code: null}");
    run();
    assertThat(rebuild().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(mirror("id", "n", "code")).containsExactly("3 | n/a | 8", "4 | 1.125 | 9");
  }

  @Test
  void aTypeThatIsNoLongerDeclaredIsTheInputsOwn() {
    table("key: id, time: ts, columns: {n: string}");
    parquet("items/a.parquet", "SELECT TIMESTAMP '2024-03-04' AS ts, 4 AS id, 1.1::FLOAT AS n");
    run();
    correct("key: id, time: ts", "'n' was declared as string and would now be float");
  }

  @Test
  void aRejectedEventKeepsItsTimePositionAndOldKeyThroughARetry() {
    table("key: id");
    file(
        "items/a.json",
        event("null", "'id':1,'n':1,'text':'long'", 1),
        event("{'id':1}", "'id':2,'n':2.5,'text':'__debezium_unavailable_value'", 2));
    run();
    String logged = "select id, _changed_at, _sequence, _before, _unavailable from items__changes";
    List<String> before = query(logged);

    correct("key: id, columns: {n: int}", "'n'");
    assertThat(query("select reason from varve.rejects"))
        .containsExactly("n: '2.5' does not fit the type int");
    table("key: id, columns: {n: double}");
    sound(varve().retry(List.of(), null));

    assertThat(query(logged)).isEqualTo(before);
    assertThat(mirror("id", "n", "text")).containsExactly("2 | 2.5 | long");
    assertVerified();
  }

  @Test
  void eventsWithoutASchemaAreDecodedByTheTypesThatAreDeclaredLater() {
    table("key: id");
    file(
        "items/a.json",
        event("null", "'id':1,'price':'AJY=','due':19783,'at':1709251200123,'image':'AP8='", 1),
        event("null", "'id':2,'price':'/2o=','due':-1,'at':1709251200123456,'clock':60000", 2),
        event("null", "'id':3,'price':'1234'", 3),
        event("null", "'id':4,'price':'12.50'", 4));
    run();
    String types =
        "key: id, columns: {price: 'decimal(12,%d)', due: date, at: timestamptz, image: binary,"
            + " clock: time(%d)}";
    correct(types.formatted(2, 3), "'price'");
    assertThat(mirror("price")).containsExactly("-1.50", "-26588.24", "1.50", "12.50");
    correct(types.formatted(3, 6), "'clock' is now counted in another unit");

    file("items/b.json", event("null", "'id':5,'price':'AJY='", 5));
    run();
    table(types.formatted(2, 6));
    assertThat(notes(sound(rebuild()))).contains("decoded by the type that 'price' had");
  }

  @Test
  void aDatabasesTableTakesOtherTypesWithoutAnotherCopy() throws Exception {
    Path programs = Installed.require(LocalPostgres.installed(), "PostgreSQL", "install-databases");
    try (LocalPostgres server = new LocalPostgres(programs, "fsync = off")) {
      SqlDatabase database = server.newDatabase();
      pipeline.source(
          "{database: {url: '%s', user: '%s', password: '%s'}}"
              .formatted(database.url(), database.user(), database.password()));
      pipeline.settings("");
      database.execute(
          "CREATE TABLE items (id int PRIMARY KEY, n numeric(6,2))",
          "INSERT INTO items VALUES (1, 1), (2, 2.5)");
      run();
      database.execute("UPDATE items SET id = 3, n = 3.25 WHERE id = 1");
      run();
      String versions = "select id, n, typeof(n), _valid_from, _valid_to from items__history";
      List<String> before = query(versions);

      table("columns: {n: int}");
      assertThat(failingRun()).contains("'n' is decimal(6,2)");
      sound(rebuild());
      assertThat(query("select id, n, typeof(n) from items__history"))
          .containsExactly("1 | 1 | INTEGER");

      table("columns: {n: null}");
      sound(rebuild());
      run();
      assertThat(query(versions)).isEqualTo(before);
    }
  }

  @Test
  void aZoneMovesLocalTimesAndNoInstants() {
    String columns = ", columns: {seen: timestamptz, id: long, ts: null}";
    table("key: id, time: ts, time_zone: America/New_York" + columns);
    file("items/20240301/LOAD00000001.csv", "id,seen", "1,2024-02-01 10:00:00");
    file("items/20240302-100000000.csv", "Op,id,seen", "U,1,2024-02-02T10:00:00Z");
    file("items/20240303-000000000.csv", "Op,ts,id", "I,2024-03-03T05:00:00Z,2");
    file("items/20240304-000000000.csv", "Op,ts,id", "I,,3", "I,1709510400,4", "I,2024-03-04,5");
    file("items/skipped.csv", "Op,ts,id", "I,2024-03-10 02:30:00,6");
    run();
    correct(BERLIN + columns, "time_zone was America/New_York and is now Europe/Berlin");
    correct("key: id, time: ts" + columns, "is now UTC");
  }

  @Test
  void aKeyThatWouldMoveAwayFromItsBeforeImagesIsRefused() {
    String settings = "key: at, time: ts, columns: {at: timestamptz}";
    table(settings);
    file("items/a.csv", "Op,ts,at,BI_at", "U,2024-03-01,2024-01-01 10:00:00,2024-01-01 10:00:00");
    run();

    table(settings + ", time_zone: Europe/Berlin");

    assertThat(problems(rebuild())).contains("its key 'at' would change", "varve drop main.items");
    assertThat(mirror("at")).containsExactly("2024-01-01T10:00:00Z");
  }

  @Test
  void aFormatReadsStampsAndColumnsAgain() {
    table("key: id, time: ts, time_format: '%m/%d/%Y'");
    file("items/a.csv", "Op,ts,id,due", "I,01/02/2024,1,03/04/2024", "I,13/02/2024,2,");
    run();
    correct("key: id, time: ts, time_format: '%d/%m/%Y'", "time_format was '%m/%d/%Y'");
    assertThat(mirror("id", "due")).containsExactly("1 | 2024-04-03", "2 | NULL");
  }

  @Test
  void aFormatTurnsTextIntoDatesBesideOddAndUnavailableValues() {
    String settings = "key: id, time: ts, on_type_conflict: split";
    table(settings);
    file(
        "items/a.csv",
        "Op,ts,id,due",
        "I,2024-03-01,1,01/02/2024",
        "U,2024-03-02,1,__debezium_unavailable_value",
        "I,2024-03-01,2,03/02/2024",
        "I,2024-03-01,3,soon");
    run();
    table(settings + ", time_format: '%d/%m/%Y'");
    sound(rebuild());
    assertThat(mirror("id", "due", "due__string"))
        .containsExactly("1 | 2024-02-01 | NULL", "2 | 2024-02-03 | NULL", "3 | NULL | soon");
  }

  @Test
  void loadsKeepWhatTheirArrivalDecided() {
    file("items/LOAD00000001.csv", "id,n", "1,0", "2,0");
    file("items/a.csv", "Op,ts,id,n", "U,2024-03-02 10:00:00,1,1");
    run();
    file("items/LOAD00000001.csv", "id,n", "1,2");
    run();
    table("key: id, time: ts, load_time: '2024-03-05 12:00:00'");
    file("items/LOAD00000001.csv", "id,n", "1,3");
    run();
    file("items/undated.csv", "Op,id,n", "U,1,4");
    file("items/test.csv", "Op,ts,id,n", "U,2024-03-09,1,n/a");
    run();
    String times =
        "select n, _changed_at from items__changes where id = 1 and _source_file <>"
            + " 'items/test.csv'";
    String dated =
        "select distinct input, entry->>'$.load.dating', entry->>'$.contents.dated' from"
            + " varve.ledger where input > 0";
    List<String> before = query(times);
    List<String> datings = query(dated);

    sound(varve().retract("items", RetractOptions.of("items/test.csv")));
    assertThat(query(times)).isEqualTo(before);

    table("key: id, time: ts, load_time: '2024-03-05 12:00:00', time_zone: '-02:00'");
    sound(rebuild());
    assertThat(query(times))
        .containsExactly(
            "0 | 1970-01-01 00:00:00+00",
            "1 | 2024-03-02 12:00:00+00",
            "2 | 2024-03-02 12:00:00.000001+00",
            "3 | 2024-03-05 14:00:00+00",
            before.get(4));
    assertThat(query(dated)).isEqualTo(datings);
    assertVerified();
  }

  @Test
  void filesBecomeLoadsWithTheirDates() {
    table("key: id");
    file("shop/items/extract_20241201/a.csv", "id,n", "1,10", "2,20");
    file("shop/items/extract_20241202/a.csv", "id,n", "1,11");
    file("shop/items/extract_20241202/b.csv", "id,n", "3,30");
    run();

    table("key: id, loads: ['extract_*']");
    assertThat(failingRun()).contains("extract_20241201/a.csv", "taken as changes", "rebuild");
    sound(rebuild());

    assertThat(run().files()).isZero();
    FreshLake.assertSame(pipeline, "shop.items");
    assertThat(query("select id, n, day(_valid_from), day(_valid_to) from items__history"))
        .containsExactly(
            "1 | 10 | 1 | 2", "1 | 11 | 2 | NULL", "2 | 20 | 1 | 2", "3 | 30 | 2 | NULL");
    assertVerified();
  }

  @Test
  void loadsBecomeChangesWithTheirOperationsAndNeverLoseThem() {
    table("key: id, time: ts, loads: ['*.csv']");
    file("items/a.csv", "Op,ts,id,n", "I,2024-03-01,1,10", "I,2024-03-01,2,20");
    run();
    file("items/b.csv", "Op,ts,id,n", "D,2024-03-02,2,", "X,2024-03-02,3,30");
    run();
    correct("key: id, time: ts, loads: ['a.csv']", "items/b.csv, taken as a load");
    assertThat(mirror("id")).containsExactly("1");

    table("key: id, time: ts, loads: ['*.csv']");
    assertThat(problems(rebuild())).contains("items/b.csv, which holds updates or deletes");
  }

  @Test
  void whatAltersNoOldRowStopsNothing() {
    table("key: id, time: ts, columns: {id: long, n: int}");
    file(
        "items/20240301-000000000.csv",
        "Op,ts,id,n,seen",
        "I,2024-03-01T10:00:00Z,1,10,2024-01-01 10:00:00",
        "I,2024-03-01T10:00:00Z,2,2.5,",
        "I,2024|03|02,3,30,");
    run();

    table(
        BERLIN
            + ", time_format: '%Y|%m|%d', loads: ['full_*'], columns: {id: null, n:"
            + " 'decimal(12,1)', seen: timestamp}");
    run();
    sound(varve().retry(List.of(), null));

    assertThat(mirror("id", "n")).containsExactly("1 | 10.0", "2 | 2.5", "3 | 30.0");
    FreshLake.assertSame(pipeline, "main.items");
  }

  @Test
  void retractedInputComesBackByTodaysSettings() {
    file("items/full_1.csv", "ts,id,n", "2024-03-01 10:00:00,1,10", "2024-03-01 10:00:00,2,2.5");
    run();
    sound(varve().retract("items", RetractOptions.of("items/full_1.csv")));
    table(BERLIN + ", loads: ['full_*'], columns: {id: long, n: int}");
    run();

    sound(varve().retract("items", RetractOptions.of("items/full_1.csv").withUndo(true)));

    FreshLake.assertSame(pipeline, "main.items");
    assertThat(query("select _op, hour(_changed_at) from items__changes"))
        .containsExactly("load | 9");
  }

  @Test
  void whatCannotReachOldRowsIsSaidOnce() {
    table("key: id, time: ts, columns: [ts, id, nmae, n]");
    file("items/a.csv", "I,2024-03-01,1,?,10");
    run();

    String settings =
        ", columns: [ts, id, name, n], null_value: NA, unavailable_value: '?', changelog: {names:"
            + " {_op: op}}";
    table("key: id, time: ts" + settings);
    assertThat(notes(run()))
        .contains(
            "The new null_value applies to new input only.",
            "The new unavailable_value",
            "order of names in 'columns'",
            "keeps the 'names'",
            "'varve drop main.items'");
    assertThat(run().notes()).isEmpty();

    table(BERLIN + settings);
    sound(rebuild());
    assertThat(mirror("nmae")).containsExactly("?");
  }
}

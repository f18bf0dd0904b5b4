package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order of changes that sequences, names, folders and local clocks give. */
class OrderTest extends Story {
  private static final String HEADER = "Op,ts,id,v";
  private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss");
  private static final String BERLIN = "key: id, time: ts, time_zone: Europe/Berlin";

  /** A change on the night when Berlin's clocks went back, which they did at 01:00 UTC. */
  private static String at(String clock, int id, String v) {
    return "U,2024-10-27 %s,%d,%s".formatted(clock, id, v);
  }

  private List<String> versions() {
    return query("select id, strftime(_valid_from, '%H:%M:%S'), v from items__history");
  }

  private void writtenAt(String path, String clock) throws IOException {
    Files.setLastModifiedTime(
        pipeline.sourceFolder().resolve(path),
        FileTime.from(Instant.parse("2024-10-27T" + clock + ":00Z")));
  }

  @Test
  void bytesCompareUnsignedAlsoWhenTheyComeLate() {
    table("key: id, time: ts, sequence: lsn");
    String change =
        "select 'U' as Op, timestamp '2024-03-0%d' as ts, unhex('%s') as lsn, 1 as id, '%s' as v";
    parquet("items/a.parquet", change.formatted(1, "00A0", "last"));
    run();
    parquet(
        "items/b.parquet",
        change.formatted(2, "007F", "first")
            + " union all "
            + change.formatted(3, "009A", "second"));
    run();
    assertThat(mirror("v")).containsExactly("last");
  }

  @Test
  void tiesGoByTheNumbersInNamesAndThenByDatedFolders() {
    file("items/part-10.csv", HEADER, "U,2024-03-01,1,ten");
    file("items/dt=2024-03-02/a.csv", HEADER, "U,2024-03-01,2,second");
    run();
    file("items/part-9.csv", HEADER, "U,2024-03-01,1,nine");
    file("items/dt=2024-03-01/a.csv", HEADER, "U,2024-03-01,3,x", "U,2024-03-01,2,first");
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | ten", "2 | second", "3 | x");
  }

  @Test
  void rowsWithoutATimeTakeTheDateOfTheirFolder() {
    table("key: id");
    file("items/year=2024/month=3/day=10/part-0.csv", "Op,id,v", "U,1,new");
    run();
    file("items/year=2024/month=3/day=9/part-1.csv", "Op,id,v", "I,1,old");
    run();
    // An equal file in another folder is new input, even if the first has been cleared away.
    pipeline.remove("items/year=2024/month=3/day=9");
    file("items/year=2024/month=3/day=11/part-1.csv", "Op,id,v", "I,1,old");
    run();
    assertThat(history("v")).containsExactly("new | 10..11", "old | 11..", "old | 9..10");

    table("key: id, time_zone: '+01:00'");
    assertThat(failingRun()).contains("date of their folder", "'varve rebuild main.items'");
    sound(varve().rebuild(List.of()));
    run();
    assertThat(history("v")).containsExactly("new | 9..10", "old | 10..", "old | 8..9");
  }

  @Test
  void aFileNamedInAWesternZoneMayBeginWithABacklog() throws IOException {
    file("items/LOAD00000001.csv", "ts,id,v", "2024-10-27 06:50:32,1,loaded");
    writtenAt("items/LOAD00000001.csv", "06:51");
    file(
        "items/20241027-045200000.csv",
        HEADER,
        at("03:00:00", 1, "old"),
        at("06:50:10", 2, "cached"));
    writtenAt("items/20241027-045200000.csv", "06:52");
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | loaded", "2 | cached");
  }

  @Test
  void aNameInAWesternZoneStillShowsThatItsFileFollowedALoad() throws IOException {
    file("items/LOAD00000001.csv", "ts,id,v", "2024-10-27 06:50:32,1,loaded");
    writtenAt("items/LOAD00000001.csv", "06:51");
    file("items/20241026-234900000.csv", HEADER, at("06:48:00", 1, "before the load"));
    file("items/20241026-235159000.csv", HEADER, at("06:50:10", 2, "copied"));
    file("items/20241027-003000000.csv", HEADER, at("06:50:20", 3, "cached for long"));
    writtenAt("items/20241027-003000000.csv", "07:30");
    run();
    assertThat(mirror("id", "v"))
        .containsExactly("1 | loaded", "2 | copied", "3 | cached for long");
  }

  @Test
  void aLoadTakesTheDateOfItsFolder() {
    table("key: id");
    file("items/year=2024/month=3/day=10/LOAD00000001.csv", "id,v", "1,new");
    run();
    file("items/year=2024/month=3/day=9/LOAD00000001.csv", "id,v", "1,old");
    run();
    assertThat(history("v")).containsExactly("new | 10..", "old | 9..10");
  }

  @Test
  void anUnclearFolderIsAskedAboutOnlyIfItMatters() {
    file("items/01-03-2024/a.csv", HEADER, "I,2024-03-01,1,stamped");
    run();
    file("items/02-03-2024/b.csv", HEADER, "U,,1,unstamped");
    assertThat(problems(pipeline.run()))
        .contains("b.csv", "'%d/%m/%Y' if it is 2024-03-02", "'%m/%d/%Y' if it is 2024-02-03");
    table("key: id, time: ts, time_format: '%d/%m/%Y'");
    run();
    assertThat(history("v")).containsExactly("stamped | 1..2", "unstamped | 2..");
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc", "a b c", "c b a"})
  void aStepBetweenFilesCountsInAnyOrderOfArrival(String runs) {
    table(BERLIN);
    Map<Character, String[]> files =
        Map.of(
            'a', new String[] {HEADER, at("01:59:00", 1, "a1"), at("02:50:00", 1, "a2")},
            'b', new String[] {HEADER, at("02:10:00", 1, "b")},
            'c', new String[] {HEADER, at("02:55:00", 1, "c1"), at("03:00:00", 1, "c2")});
    for (String names : runs.split(" ", -1)) {
      names.chars().forEach(name -> file("items/" + (char) name + ".csv", files.get((char) name)));
      TableReport report = run();
      assertThat(String.join("\n", report.notes()).contains("rows again"))
          .as("only a file that moves logged rows has them logged again")
          .isEqualTo(runs.startsWith("c") && names.equals("a"));
    }
    assertThat(versions())
        .containsExactly(
            "1 | 00:50:00 | a2",
            "1 | 01:10:00 | b",
            "1 | 01:55:00 | c1",
            "1 | 02:00:00 | c2",
            "1 | 23:59:00 | a1");
  }

  /** The stream is cut anywhere. Its files come in any order, and some are first seen in part. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void aNightsChangesGetTheirTrueTimes(long seed) {
    table(BERLIN);
    Random random = new Random(seed);
    List<List<String>> files = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    Instant start = Instant.parse("2024-10-26T23:40:00Z");
    for (int second = 0; second < 9600; second += 1 + random.nextInt(1200)) {
      Instant time = start.plusSeconds(second);
      if (files.isEmpty() || random.nextInt(4) == 0) {
        files.add(new ArrayList<>(List.of(HEADER)));
      }
      int id = random.nextInt(3);
      files
          .get(files.size() - 1)
          .add(at(CLOCK.format(time.atZone(ZoneId.of("Europe/Berlin"))), id, "v" + second));
      expected.add(
          "%d | %s | v%d".formatted(id, CLOCK.format(time.atZone(ZoneOffset.UTC)), second));
    }
    List<Integer> arrivals = new ArrayList<>(IntStream.range(0, files.size()).boxed().toList());
    Collections.shuffle(arrivals, random);
    for (int number : arrivals) {
      List<String> lines = files.get(number);
      String path = "items/part-%d.csv".formatted(number + 8);
      if (random.nextBoolean()) {
        file(path, lines.subList(0, 1 + lines.size() / 2).toArray(String[]::new));
        run();
      }
      file(path, lines.toArray(String[]::new));
    }
    run();
    assertThat(versions()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void retractingTheFileBeforeAStepTakesTheStepBack() {
    table(BERLIN + ", time_format: '%d.%m.%Y %H:%M'");
    file("items/a.csv", HEADER, "I,27.10.2024 02:50,1,a");
    run();
    file("items/b.csv", HEADER, "U,27.10.2024 02:10,1,b");
    run();
    assertThat(versions()).containsExactly("1 | 00:50:00 | a", "1 | 01:10:00 | b");
    sound(varve().retract("items", RetractOptions.of("items/a.csv")));
    assertThat(versions()).containsExactly("1 | 00:10:00 | b");
  }

  @Test
  void neitherJitterNorCopiesNorInstantsNorOtherFoldersAreAStep() {
    table(BERLIN);
    String[] first = {
      HEADER, at("02:10:00", 1, "a"), at("02:30:05", 2, "b"), at("02:30:03", 3, "c")
    };
    file("items/a.csv", first);
    file("items/b-copy.csv", first);
    file("items/c.csv", HEADER, at("02:40:00.25", 4, "d"), at("02:50:00.5", 4, "e"));
    file(
        "items/d.csv",
        HEADER,
        at("02:40:00.25", 4, "d"),
        at("02:50:00.5", 4, "e"),
        at("02:51:00", 4, "f"));
    file("items/e.csv", HEADER, at("02:05:00+01:00", 5, "g"), at("02:52:00", 6, "h"));
    file("items/region=west/z.csv", HEADER, at("02:01:00", 7, "i"));
    run();
    assertThat(versions())
        .containsExactly(
            "1 | 00:10:00 | a",
            "2 | 00:30:05 | b",
            "3 | 00:30:03 | c",
            "4 | 00:40:00 | d",
            "4 | 00:50:00 | e",
            "4 | 00:51:00 | f",
            "5 | 01:05:00 | g",
            "6 | 00:52:00 | h",
            "7 | 00:01:00 | i");
  }

  @Test
  void jitterAcrossTheStepStaysInTheFirstPass() {
    table(BERLIN);
    file(
        "items/a.csv",
        HEADER,
        at("02:59:57", 1, "a"),
        at("02:00:01", 2, "b"),
        at("02:59:59", 1, "c"));
    run();
    file("items/b.csv", HEADER, at("02:00:02", 1, "d"), at("02:59:30", 1, "e"));
    run();
    assertThat(versions())
        .containsExactly(
            "1 | 00:59:57 | a",
            "1 | 00:59:59 | c",
            "1 | 01:00:02 | d",
            "1 | 01:59:30 | e",
            "2 | 01:00:01 | b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLoadIsOfThePassInWhichItWasWritten(boolean second) throws IOException {
    table(BERLIN);
    file(
        "items/LOAD00000001.csv",
        "ts,id,v",
        "2024-10-20 10:00:00,1,first",
        "2024-10-20 10:00:00,3,same");
    Files.setLastModifiedTime(
        pipeline.sourceFolder().resolve("items/LOAD00000001.csv"),
        FileTime.from(Instant.parse("2024-10-20T08:01:00Z")));
    file("items/20241027-005500000.csv", HEADER, at("02:50:00", 1, "changed"));
    writtenAt("items/20241027-005500000.csv", "00:55");
    run();
    file(
        "items/LOAD00000001.csv",
        "ts,id,v",
        "2024-10-27 02:20:00,1,loaded",
        "2024-10-27 02:20:00,3,same");
    writtenAt("items/LOAD00000001.csv", second ? "01:21" : "00:21");
    run();
    file("items/LOAD00000002.csv", "ts,id,v", "2024-10-27 02:20:00,2,slow");
    writtenAt("items/LOAD00000002.csv", second ? "02:40" : "01:40");
    run();
    String time = second ? "01:20:00" : "00:20:00";
    List<String> versions = versions();
    assertThat(versions).contains("1 | " + time + " | loaded", "2 | " + time + " | slow");
    assertThat(mirror("v"))
        .containsExactlyInAnyOrder(second ? "loaded" : "changed", "slow", "same");
    sound(varve().rebuild(List.of("items")));
    assertThat(versions()).isEqualTo(versions);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void filesShowThePassWhereTheClockShowsNoStep(boolean copied) throws IOException {
    table(BERLIN);
    file("items/20241027-013100000.csv", HEADER, at("02:30:00", 1, "winter"));
    if (!copied) {
      writtenAt("items/20241027-013100000.csv", "01:31");
    }
    run();
    file("items/20241027-003100000.csv", HEADER, at("02:30:40", 1, "summer"));
    if (!copied) {
      writtenAt("items/20241027-003100000.csv", "00:31");
    }
    run();
    assertThat(versions()).containsExactly("1 | 00:30:40 | summer", "1 | 01:30:00 | winter");
  }

  @Test
  void aFileThatWasWrittenLateStaysInThePassOfThoseAfterIt() throws IOException {
    table(BERLIN);
    file("items/a.csv", HEADER, at("02:05:00", 1, "a"));
    writtenAt("items/a.csv", "01:10");
    file("items/b.csv", HEADER, at("02:50:00", 1, "b"));
    writtenAt("items/b.csv", "01:11");
    run();
    assertThat(versions()).containsExactly("1 | 00:05:00 | a", "1 | 00:50:00 | b");
  }

  @Test
  void namesInLocalTimeGoByWhenTheirFilesWereWritten() throws IOException {
    table(BERLIN);
    file(
        "items/2024/10/27/20241027-025100000.csv",
        HEADER,
        at("02:50:00", 1, "summer"),
        "U,,2,summer");
    file(
        "items/2024/10/27/20241027-021100000.csv",
        HEADER,
        at("02:10:00", 1, "winter"),
        "U,,2,winter");
    assertThat(pipeline.run(RunOptions.defaults().withDryRun(true)).tables().get(0).notes())
        .anyMatch(note -> note.contains("do not show in which pass"));
    writtenAt("items/2024/10/27/20241027-025100000.csv", "00:51");
    writtenAt("items/2024/10/27/20241027-021100000.csv", "01:12");
    assertThat(run().notes()).noneMatch(note -> note.contains("pass"));
    assertThat(versions())
        .containsExactly(
            "1 | 00:50:00 | summer",
            "1 | 01:10:00 | winter",
            "2 | 00:51:00 | summer",
            "2 | 01:11:00 | winter");
  }
}

package dev.varve.internal.state.loads;

import static dev.varve.internal.state.loads.Entries.MINUTE;
import static dev.varve.internal.state.loads.Entries.file;
import static dev.varve.internal.state.loads.Entries.role;
import static dev.varve.internal.state.loads.Entries.stamped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.LoadSettings;
import dev.varve.internal.config.MaxDeletes;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.LoadPart.Dating;
import dev.varve.internal.state.loads.LoadDating.Candidate;
import dev.varve.internal.state.loads.LoadDating.Surroundings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class LoadDatingTest {
  private record Dated(long time, Dating by) {}

  private static final String ONE = "t/LOAD00000001.csv";
  private static final String TWO = "t/LOAD00000002.csv";
  private static final long SET = 100 * MINUTE;
  private static final long STAMPED = 200 * MINUTE;
  private static final long NAMED = 300 * MINUTE;
  private static final long MODIFIED = 400 * MINUTE;
  private static final Surroundings NOTHING = new Surroundings(List.of(), null, false);
  private static final Surroundings CLOCKS_AGREE = new Surroundings(List.of(), null, true);
  private static final List<LedgerEntry> EARLIER_LOAD = List.of(stamped(1, ONE, 1, SET));

  @Test
  void firstPartTakesTheBestEvidenceThatItHas() {
    assertThat(date(SET, CLOCKS_AGREE, first(STAMPED, NAMED)))
        .containsExactly(new Dated(SET, Dating.SETTING));
    assertThat(date(null, CLOCKS_AGREE, first(STAMPED, NAMED)))
        .containsExactly(new Dated(STAMPED, Dating.ROWS));
    assertThat(date(null, CLOCKS_AGREE, first(null, NAMED)))
        .containsExactly(new Dated(NAMED, Dating.NAME));
    assertThat(date(null, CLOCKS_AGREE, first(null, null)))
        .containsExactly(new Dated(MODIFIED, Dating.MODIFIED));
    assertThat(date(null, NOTHING, first(null, null))).containsExactly(new Dated(0, Dating.EPOCH));
  }

  @Test
  void reloadWithoutATimeFollowsTheNewestChangeAndTheLastLoad() {
    assertThat(date(null, new Surroundings(EARLIER_LOAD, NAMED, false), first(null, null)))
        .containsExactly(new Dated(NAMED + 1, Dating.AFTER_CHANGES));
    assertThat(date(null, new Surroundings(EARLIER_LOAD, 5L, false), first(null, null)))
        .containsExactly(new Dated(SET + 1, Dating.AFTER_CHANGES));
  }

  @Test
  void reloadOfATableWithoutChangesTakesItsModificationTime() {
    assertThat(date(null, new Surroundings(EARLIER_LOAD, null, false), first(null, null)))
        .containsExactly(new Dated(MODIFIED, Dating.MODIFIED));
  }

  @Test
  void loadTimeDatesOnlyOneLoad() {
    Surroundings used = new Surroundings(EARLIER_LOAD, null, false);

    assertThatThrownBy(() -> date(SET, used, first(null, null)))
        .hasMessageContaining("dates another load already");
  }

  @Test
  void laterPartHasItsOwnTimeOnlyIfItsFirstPartWasDatedTheSameWay() {
    Candidate second = new Candidate(3, role(TWO, 2), file(TWO, MODIFIED), STAMPED + 7, null);

    assertThat(date(null, NOTHING, first(STAMPED, null), second))
        .endsWith(new Dated(STAMPED + 7, Dating.ROWS));
    assertThat(date(SET, NOTHING, first(STAMPED, null), second))
        .endsWith(new Dated(SET, Dating.OTHER_PART));
  }

  @Test
  void segmentWithoutATimeTakesThatOfItsSiblingUnlessTheyShareAKey() {
    String path = "t/B_LOAD00000001.csv";
    List<Candidate> segments =
        List.of(
            first(STAMPED, null),
            new Candidate(3, role(path, 3), file(path, MODIFIED), null, null));

    assertThat(dated(LoadDating.date(segments, settings(null), NOTHING, ids -> List.of())))
        .endsWith(new Dated(STAMPED, Dating.OTHER_PART));
    assertThat(dated(LoadDating.date(segments, settings(null), NOTHING, ids -> List.of(ids))))
        .endsWith(new Dated(MODIFIED, Dating.MODIFIED));
  }

  @Test
  void dailyLoadsWithOneModificationTimeAreNotCompared() {
    List<Candidate> days =
        LongStream.rangeClosed(1, 20)
            .mapToObj(
                day -> {
                  String path = "t/2024-03-%02d/LOAD00000001.csv".formatted(day);
                  return new Candidate(
                      day, role(path, day), file(path, MODIFIED), null, day * 1440 * MINUTE);
                })
            .toList();
    List<Set<Long>> compared = new ArrayList<>();

    LoadDating.date(
        days,
        settings(null),
        NOTHING,
        ids -> {
          compared.add(ids);
          return List.of();
        });

    assertThat(compared).isEmpty();
  }

  private static Candidate first(@Nullable Long stamped, @Nullable Long named) {
    return new Candidate(2, role(ONE, 2), file(ONE, MODIFIED), stamped, named);
  }

  private static List<Dated> date(
      @Nullable Long loadTime, Surroundings surroundings, Candidate... files) {
    return dated(
        LoadDating.date(List.of(files), settings(loadTime), surroundings, ids -> List.of()));
  }

  private static List<Dated> dated(Map<Long, LoadPart> parts) {
    return new TreeMap<>(parts)
        .values().stream().map(part -> new Dated(part.time(), part.dating())).toList();
  }

  private static LoadSettings settings(@Nullable Long loadTime) {
    Instant time = loadTime == null ? null : Micros.toInstant(loadTime);
    return new LoadSettings(
        List.of(),
        time,
        Duration.ZERO,
        Duration.ZERO,
        false,
        new MaxDeletes(20, true),
        false,
        LoadSettings.Snapshots.ASK,
        List.of());
  }
}

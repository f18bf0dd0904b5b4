package dev.varve.internal.state.ledger;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowSetTest {
  @Test
  void theStoredFormStaysAsItIs() {
    String stored =
        "0000000000000007" + "00000000" + "3a30000001000000" + "00000100" + "10000000" + "02004600";

    assertThat(rowsOf(RowSet.fromBytes(HexFormat.of().parseHex(stored))))
        .containsExactly(List.of(7L, 2L), List.of(7L, 70L));
    assertThat(HexFormat.of().formatHex(setOf(Set.of(List.of(7L, 2L), List.of(7L, 70L))).toBytes()))
        .isEqualTo(stored);
  }

  @Test
  void setsCombineAsPlainSetsDo() {
    Random random = new Random(1);
    for (int i = 0; i < 50; i++) {
      Set<List<Long>> one = randomRows(random);
      Set<List<Long>> other = randomRows(random);
      RowSet left = RowSet.fromBytes(setOf(one).toBytes());
      RowSet right = setOf(other);
      List<List<Long>> all = Stream.concat(one.stream(), other.stream()).distinct().toList();

      assertThat(left.size()).isEqualTo(one.size());
      assertThat(left.sizeOf(1)).isEqualTo(one.stream().filter(row -> row.get(0) == 1).count());
      assertThat(rowsOf(left.or(right))).isEqualTo(Set.copyOf(all));
      assertThat(rowsOf(left.and(right)))
          .isEqualTo(those(all, row -> one.contains(row) && other.contains(row)));
      assertThat(rowsOf(left.xor(right)))
          .isEqualTo(those(all, row -> one.contains(row) != other.contains(row)));
      assertThat(rowsOf(left.minus(right))).isEqualTo(those(all, row -> !other.contains(row)));
    }
  }

  /** They lie around the ends of words, of signed numbers and of bitmaps. */
  private static Set<List<Long>> randomRows(Random random) {
    long[] places = {100, 1L << 31, 1L << 32, 5L << 32};
    Set<List<Long>> rows = new HashSet<>();
    for (int i = random.nextInt(600); i > 0; i--) {
      rows.add(
          List.of(
              1L + random.nextInt(2),
              places[random.nextInt(places.length)] + random.nextInt(140) - 70));
    }
    return rows;
  }

  private static Set<List<Long>> those(List<List<Long>> rows, Predicate<List<Long>> wanted) {
    return rows.stream().filter(wanted).collect(toSet());
  }

  private static RowSet setOf(Set<List<Long>> rows) {
    Map<List<Long>, Long> words = new HashMap<>();
    rows.forEach(
        row ->
            words.merge(List.of(row.get(0), row.get(1) / 64), 1L << row.get(1), (a, b) -> a | b));
    RowSet.Builder builder = new RowSet.Builder();
    words.forEach((word, bits) -> builder.accept(word.get(0), word.get(1), bits));
    return builder.build();
  }

  private static Set<List<Long>> rowsOf(RowSet set) {
    Set<List<Long>> rows = new LinkedHashSet<>();
    set.forEachWord(
        (input, word, bits) ->
            IntStream.range(0, 64)
                .filter(bit -> (bits >>> bit & 1) == 1)
                .forEach(bit -> rows.add(List.of(input, word * 64 + bit))));
    return rows;
  }
}

package dev.varve.internal.base.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CoresTest {
  private static final List<Integer> ITEMS = IntStream.range(0, 1000).boxed().toList();

  @Test
  void nestedWorkKeepsItsOrderAndStaysOnTheGivenThreads() {
    Set<Thread> used = ConcurrentHashMap.newKeySet();
    try (Cores cores = new Cores(2)) {
      List<Integer> results =
          cores.map(
              ITEMS,
              item ->
                  Cores.await(
                      cores.start(
                          () -> {
                            used.add(Thread.currentThread());
                            return item;
                          })));
      assertThat(results).isEqualTo(ITEMS);
    }
    assertThat(used).hasSizeLessThanOrEqualTo(2).doesNotContain(Thread.currentThread());
  }

  @Test
  void oneCoreIsTheCallersOwn() {
    try (Cores cores = new Cores(1)) {
      assertThat(cores.map(ITEMS, item -> Thread.currentThread()))
          .containsOnly(Thread.currentThread());
    }
  }

  @Test
  void aFailureIsThrownAsItIs() {
    RuntimeException failure = new IllegalStateException();
    try (Cores cores = new Cores(2)) {
      assertThatThrownBy(
              () ->
                  cores.map(
                      ITEMS,
                      item -> {
                        throw failure;
                      }))
          .isSameAs(failure);
    }
  }
}

package dev.baton.bench.lock;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Who asks for which locks, and what they do inside.
 *
 * @param nameBytes to which names are padded
 */
record Load(int clients, int threadsPerClient, Work work, boolean virtual, int nameBytes) {
  /** What the threads do. */
  enum Work {
    /** All take one name, and count a sale with a GET and a SET. */
    SELL,
    /** All take one name, and do nothing. */
    CONTEND,
    /** All take one name, and sleep for a millisecond. */
    DWELL,
    /** Each goes through names of its own, and does nothing. */
    SPREAD,
    /** All pick from 1,000 names, the nth with a weight of 1/n, and do nothing. */
    ZIPF
  }

  Load(int clients, int threadsPerClient, Work work) {
    this(clients, threadsPerClient, work, false, 0);
  }

  Load onVirtualThreads() {
    return new Load(clients, threadsPerClient, work, true, nameBytes);
  }

  Load withNamesOf(int bytes) {
    return new Load(clients, threadsPerClient, work, virtual, bytes);
  }

  int threads() {
    return clients * threadsPerClient;
  }

  /** The names that one thread goes through, in order. */
  List<String> names(int thread) {
    Stream<String> names =
        switch (work) {
          case SELL, CONTEND, DWELL -> Stream.of("sku:42");
          case SPREAD ->
              IntStream.range(0, Math.min(100, 64_000 / threads()))
                  .mapToObj(i -> "order:" + thread + ":" + i);
          // The sum of 1/n grows as the logarithm, so this is its inverse.
          case ZIPF ->
              new Random(thread)
                  .doubles(2000)
                  .mapToObj(u -> "sku:" + Math.round(0.5 * Math.pow(2000, u)));
        };
    return names.map(name -> "_".repeat(Math.max(0, nameBytes - name.length())) + name).toList();
  }
}

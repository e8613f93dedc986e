package dev.baton.bench.harness;

import dev.baton.bench.harness.Entrant.Operation;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A contender in a {@link Contest}. */
public record Runner(String name, Role role, Setup setup) {
  /** Connects, leaves what must be closed in {@code open}, and returns what each thread repeats. */
  @FunctionalInterface
  public interface Setup {
    List<Operation> threads(URI uri, Resources open) throws Exception;
  }

  /** Baton on each adapter. */
  public static Stream<Runner> batons(Function<Adapter, Setup> setup) {
    return Stream.of(Adapter.values())
        .map(adapter -> new Runner(adapter.label, Role.BATON, setup.apply(adapter)));
  }
}

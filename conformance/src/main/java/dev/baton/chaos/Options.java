package dev.baton.chaos;

import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;

/** The size of a run. Faults and holds are minimums, for all topologies together. */
record Options(
    long seed, int faults, long holds, Duration soak, List<Topology> topologies, String only) {
  static final String USAGE =
      """
      Usage: ./fault-run [--seed N] [--faults N] [--holds N] [--soak MINUTES]
                         [--topology endpoint,sentinel,cluster] [--only TEXT]

      Starts Redis servers and workers on loopback, breaks them, and checks what the workers saw.
      By default: a new seed, 300 faults, a million holds, 100 IDs for each hold, all topologies.
      With --faults and no --holds, it ends after that many faults.
      With --only it applies just the faults whose name in the report contains TEXT, such as "clock".
      With --soak it runs for that long, and also checks that memory, threads and sockets stay flat.""";

  static Options parse(String... arguments) {
    long seed = new Random().nextInt(1_000_000);
    OptionalLong faults = OptionalLong.empty();
    OptionalLong holds = OptionalLong.empty();
    Duration soak = Duration.ZERO;
    List<Topology> topologies = List.of(Topology.values());
    String only = "";
    for (int i = 0; i < arguments.length; i += 2) {
      String option = arguments[i];
      String value = i + 1 < arguments.length ? arguments[i + 1] : "";
      switch (option) {
        case "--seed" -> seed = number(option, value);
        case "--faults" -> faults = OptionalLong.of(number(option, value));
        case "--holds" -> holds = OptionalLong.of(number(option, value));
        case "--soak" -> soak = Duration.ofMinutes(soakMinutes(number(option, value)));
        case "--topology" ->
            topologies = Stream.of(value.split(",", -1)).map(Topology::named).distinct().toList();
        case "--only" -> only = text(option, value);
        default -> throw new IllegalArgumentException("there is no option " + option);
      }
    }
    return new Options(
        seed,
        (int) faults.orElse(soak.isZero() ? 300 : 0),
        holds.orElse(faults.isPresent() || !soak.isZero() ? 0 : 1_000_000),
        soak,
        topologies,
        only);
  }

  Plan plan() {
    return (soak.isZero() ? Plan.standard(seed) : Plan.soak(seed)).withOnly(only);
  }

  /** The checker keeps every event in memory. */
  private static long soakMinutes(long minutes) {
    if (minutes < 1 || minutes > 30) {
      throw new IllegalArgumentException("--soak takes 1 to 30 minutes, but got " + minutes);
    }
    return minutes;
  }

  private static String text(String option, String value) {
    if (value.isEmpty()) {
      throw new IllegalArgumentException(option + " takes a part of a fault's name");
    }
    return value;
  }

  private static long number(String option, String value) {
    if (!value.matches("[0-9]{1,9}")) {
      throw new IllegalArgumentException(
          option + " takes a number of up to 9 digits, but got \"" + value + "\"");
    }
    return Long.parseLong(value);
  }
}

package dev.baton.bench;

import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Workload;
import dev.baton.bench.id.IdWorkloads;
import dev.baton.bench.limit.LimitWorkloads;
import dev.baton.bench.lock.FamilyWorkloads;
import dev.baton.bench.lock.LockWorkloads;
import dev.baton.bench.recovery.LargeRecoveries;
import dev.baton.bench.recovery.Pauses;
import dev.baton.bench.spring.SpringWorkloads;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the chosen workloads on a Redis of its own, and prints a Markdown table for each. */
@Command(
    name = "./bench",
    sortOptions = false,
    usageHelpWidth = 100,
    description = "Measures Baton beside its peers. JAVA_OPTS goes to the JVM.")
public final class Bench implements Callable<Integer> {
  private static final List<Workload> WORKLOADS =
      Stream.of(
              LockWorkloads.all(),
              FamilyWorkloads.all(),
              IdWorkloads.all(),
              LimitWorkloads.all(),
              AsyncWorkloads.all(),
              CacheWorkloads.all(),
              SpringWorkloads.all(),
              List.of(new Pauses(), new LargeRecoveries()))
          .<Workload>flatMap(List::stream)
          .toList();

  @Parameters(paramLabel = "WORKLOAD", description = "Or 'all'. Default: sale hot spread solo.")
  private List<String> workloads = List.of("sale", "hot", "spread", "solo");

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Runs only these. 'baton' means both of its adapters.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--rounds", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int rounds = 3;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "The length of a round. Default: ${DEFAULT-VALUE}.")
  private double seconds = 1;

  @Option(
      names = "--warm-up",
      paramLabel = "S",
      description = "The longest wait for the JIT to settle, each. Default: ${DEFAULT-VALUE}.")
  private double warmUpSeconds = 6;

  @Option(
      names = "--chart",
      paramLabel = "PAGE",
      description = "Measures nothing: prints the ratios of a page as SVG.")
  private @Nullable Path chart;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  private Bench() {}

  public static void main(String[] args) {
    System.setProperty("java.util.logging.SimpleFormatter.format", "%4$s: %5$s%6$s%n");
    CommandLine command = new CommandLine(new Bench());
    command.getCommandSpec().usageMessage().footer(catalogue());
    System.exit(command.execute(args));
  }

  private static String catalogue() {
    StringBuilder text = new StringBuilder("%nWorkloads:%n");
    WORKLOADS.forEach(
        w ->
            text.append(
                String.format("  %-16s%s%n", w.name(), w.description().replace("%", "%%"))));
    return text + "%nContenders:%n  " + String.join(", ", contenders());
  }

  private static List<String> contenders() {
    return WORKLOADS.stream().flatMap(w -> w.contenders().stream()).distinct().toList();
  }

  @Override
  public Integer call() throws Exception {
    if (chart != null) {
      System.out.print(Chart.of(Files.readString(chart)));
      return 0;
    }
    Plan plan = plan();
    List<Workload> chosen =
        workloads.contains("all") ? WORKLOADS : workloads.stream().map(this::workload).toList();
    for (Workload workload : chosen) {
      require(
          workload.contenders().stream().anyMatch(plan::includes),
          "--only leaves nobody in " + workload.name() + ", which has " + workload.contenders());
    }
    try (Rig rig = new Rig()) {
      System.out.printf("%s; %s%n", rig.describe(), plan.describe());
      for (Workload workload : chosen) {
        System.out.printf("%n**%s**: %s%n%n", workload.name(), workload.description());
        boolean possible = !workload.virtual() || Runtime.version().feature() >= 21;
        System.out.print(possible ? workload.run(rig, plan) : "It needs JDK 21 or later.\n");
        rig.clear();
      }
    }
    return 0;
  }

  private Plan plan() {
    require(rounds >= 1, "--rounds must be at least 1, but was " + rounds);
    require(seconds >= 0.1, "--seconds must be at least 0.1, but was " + seconds);
    require(warmUpSeconds >= 0, "--warm-up must not be negative, but was " + warmUpSeconds);
    List<String> names = new ArrayList<>(only);
    if (names.removeIf("baton"::equals)) {
      names.addAll(List.of("baton-jedis", "baton-lettuce"));
    }
    names.forEach(name -> require(contenders().contains(name), "No contender is named " + name));
    return new Plan(
        Set.copyOf(names.isEmpty() ? contenders() : names),
        rounds,
        Duration.ofMillis(Math.round(seconds * 1000)),
        Duration.ofMillis(Math.round(warmUpSeconds * 1000)));
  }

  private Workload workload(String name) {
    List<Workload> found = WORKLOADS.stream().filter(w -> w.name().equals(name)).toList();
    require(!found.isEmpty(), "No workload is named " + name);
    return found.get(0);
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw new CommandLine.ParameterException(new CommandLine(this), message + "; see --help");
    }
  }
}

package dev.baton.cli;

import static java.util.Objects.requireNonNull;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.LeaseLostException;
import dev.baton.lock.Lease;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    customSynopsis = "baton run NAME [OPTIONS] -- COMMAND...",
    description = {
      "Run a command under a lock, like flock across machines.",
      "The command gets the standard streams, signals, and the fencing token in BATON_TOKEN. No shell"
          + " reads its arguments. If the lease is lost, its processes are ended before anyone else"
          + " can enter."
    },
    exitCodeListHeading = "%nExit codes, besides the command's own:%n",
    exitCodeList = {
      " 75:Busy. Someone else has the lock.",
      " 76:Lost. The command was ended, or did not have the lock throughout.",
      " 69:Redis is unavailable.",
      " 77:Redis refused, such as for a wrong password.",
      "126:The command cannot be run.",
      "127:The command was not found."
    },
    footer = {
      "  baton run nightly-backup -- ./backup.sh --full",
      "  baton run deploy --wait 10m -- sh -c 'git pull && make install'"
    })
final class RunCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "NAME", description = "The lock.")
  private String name = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COMMAND",
      description = "The program and its arguments.")
  private List<String> command = new ArrayList<>();

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "How long to wait for the lock: 30s, 2m or PT30S. Default: not at all.")
  private Duration wait = Duration.ZERO;

  @Mixin private final Membership membership = new Membership();

  @Spec private @Nullable CommandSpec spec;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Typed.name(name);
    command.forEach(Typed::intact);
    // Otherwise an option meant for the command could be taken for one of ours.
    List<String> typed = requireNonNull(spec).commandLine().getParseResult().originalArgs();
    if (!typed.contains("--") || typed.indexOf("--") >= typed.size() - command.size()) {
      throw new IllegalArgumentException(
          "put -- before the command, as in: baton run NAME -- COMMAND...");
    }
    Job job = new Job(command);
    job.takeOverSignals();
    try {
      Duration lease = membership.lease.of(target());
      try (Baton baton = membership.join(target(), "baton run", lease);
          Lease held = baton.lock(name).acquire(wait)) {
        return job.run(held, lease);
      }
    } catch (InterruptedException | BatonException e) {
      if (job.stopSignal() == 0 || e instanceof LeaseLostException) {
        throw e;
      }
      return Exit.SIGNALLED + job.stopSignal();
    }
  }
}

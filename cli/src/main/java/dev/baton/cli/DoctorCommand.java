package dev.baton.cli;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.observe.Finding;
import dev.baton.observe.Inspector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = {
      "Check a Redis for what Baton needs. It changes nothing.",
      "Exits with 1 if Baton cannot be safe there, and with 69 if Redis is out of reach."
    },
    footer = {
      "  baton doctor",
      "  baton doctor --redis 'redis-sentinel://s1,s2,s3?sentinelMasterId=main' --lease 30s"
    })
final class DoctorCommand extends Subcommand.Reporting {
  @Mixin private final LeaseOption lease = new LeaseOption();

  @Override
  public Integer call() {
    List<Finding> findings;
    try (Inspector inspector = target().inspect()) {
      findings = inspector.diagnose(lease());
    } catch (BatonException e) {
      boolean down = e instanceof RedisUnavailableException;
      String advice =
          down
              ? "Check the address, and that it leads to a running primary."
              : "Mend that, and run this again.";
      report(
          List.of(
              new Finding(
                  Finding.Level.UNSAFE,
                  "connection",
                  String.valueOf(e.getMessage()),
                  "Baton cannot connect. " + advice)));
      return down ? Exit.UNAVAILABLE : Exit.NO;
    }
    return report(findings) ? Exit.OK : Exit.NO;
  }

  private Duration lease() {
    try {
      return lease.of(target());
    } catch (BatonException unreadableTable) {
      return Baton.DEFAULT_LEASE; // A finding will say why.
    }
  }

  /** Returns whether Baton is safe. */
  private boolean report(List<Finding> findings) {
    boolean safe = findings.stream().noneMatch(finding -> finding.level() == Finding.Level.UNSAFE);
    if (json) {
      Json.print(
          Json.object(
              "safe", safe, "findings", findings.stream().map(DoctorCommand::json).toList()));
      return safe;
    }
    List<List<String>> rows = new ArrayList<>();
    for (Finding finding : findings) {
      rows.add(
          List.of(
              finding.level() == Finding.Level.OK ? "ok" : finding.level().name(),
              finding.topic(),
              finding.seen()));
      rows.add(List.of("", "", "  " + finding.advice()));
    }
    Terminal.table(rows);
    Terminal.say("");
    boolean warned =
        findings.stream().anyMatch(finding -> finding.level() == Finding.Level.WARNING);
    Terminal.say(
        !safe
            ? "Baton cannot be safe here."
            : warned ? "Baton can run here. Read the warnings." : "Baton is safe here.");
    return safe;
  }

  private static Map<String, Object> json(Finding finding) {
    return Json.object(
        "level",
        Json.word(finding.level()),
        "topic",
        finding.topic(),
        "seen",
        finding.seen(),
        "advice",
        finding.advice());
  }
}

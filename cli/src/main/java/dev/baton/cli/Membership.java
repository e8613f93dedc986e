package dev.baton.cli;

import dev.baton.Baton;
import java.time.Duration;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that becomes a client of the namespace. */
final class Membership {
  @Mixin final LeaseOption lease = new LeaseOption();

  @Option(
      names = "--skip-recovery",
      order = 51,
      description = "For a throwaway Redis only: do not wait one lease in a new or lost namespace.")
  private boolean skipRecovery;

  Baton join(Target target, String application) {
    return join(target, application, lease.of(target));
  }

  Baton join(Target target, String application, Duration lease) {
    Baton.Builder builder = target.builder().application(application).lease(lease);
    return (skipRecovery ? builder.skipRecovery() : builder).build();
  }
}

package dev.baton.cli;

import dev.baton.Baton;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.Inspector;
import java.time.Duration;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** All clients of a namespace should have one lease, so by default the command takes theirs. */
final class LeaseOption {
  @Option(
      names = "--lease",
      paramLabel = "TIME",
      order = 50,
      description = "Default: BATON_LEASE, or that of the namespace's clients, or 10s.")
  private @Nullable Duration lease;

  Duration of(Target target) {
    if (lease != null) {
      return lease;
    }
    return Target.setting("BATON_LEASE").map(Typed::duration).orElseGet(() -> inUse(target));
  }

  private static Duration inUse(Target target) {
    try (Inspector inspector = target.inspect()) {
      return inspector.clients().stream()
          .map(ClientInfo::lease)
          .max(Comparator.naturalOrder())
          .orElse(Baton.DEFAULT_LEASE);
    }
  }
}

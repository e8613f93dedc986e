package dev.baton.cli;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A command under {@code baton}. It returns its exit code. */
abstract class Subcommand implements Callable<Integer> {
  @CommandLine.ParentCommand private @Nullable Main main;

  final Target target() {
    return requireNonNull(main).target;
  }

  /** One that reports. */
  abstract static class Reporting extends Subcommand {
    @Option(names = "--json", order = 40, description = "Print JSON, for scripts.")
    boolean json;
  }
}

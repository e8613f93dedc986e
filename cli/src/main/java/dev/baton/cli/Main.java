package dev.baton.cli;

import java.time.Duration;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reads the command line, and turns every failure into one line and an exit code. */
@Command(
    name = "baton",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    footerHeading = "%nExamples:%n",
    description = "Locks, IDs and rate limits on Redis: who holds what, since when, and who waits.",
    footer = {
      "  export BATON_REDIS=redis://redis.internal:6379 BATON_NAMESPACE=shop",
      "  baton locks 'sku:*'",
      "  baton run nightly-backup -- ./backup.sh",
      "  source <(baton completion)"
    },
    subcommands = {
      RunCommand.class,
      LocksCommand.class,
      ReleaseCommand.class,
      IdCommand.class,
      LimitCommand.class,
      DoctorCommand.class,
      UiCommand.class,
      HelpCommand.class
    })
public final class Main implements IVersionProvider {
  @Mixin final Target target = new Target();

  public static void main(String[] arguments) {
    System.setProperty("java.util.logging.SimpleFormatter.format", "baton: %5$s%n");
    CommandLine command =
        new CommandLine(new Main())
            .addSubcommand("completion", completion())
            .registerConverter(Duration.class, Typed.with(Typed::duration))
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOverwrittenOptionsAllowed(true)
            .setOut(Terminal.OUT)
            .setParameterExceptionHandler((misuse, all) -> misused(misuse))
            .setExecutionExceptionHandler((failure, where, parsed) -> failed(failure));
    int exit = command.execute(arguments);
    Terminal.OUT.flush();
    System.exit(exit);
  }

  private static CommandLine completion() {
    CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
    completion
        .getCommandSpec()
        .usageMessage()
        .description("Print the script that completes commands and options in bash and zsh.")
        .footer("  source <(baton completion)");
    return completion;
  }

  /** What is in the wrong place may be a password, so it is not repeated. */
  private static int misused(ParameterException misuse) {
    String hint = "see '" + misuse.getCommandLine().getCommandSpec().qualifiedName() + " --help'";
    String problem = String.valueOf(misuse.getMessage()).replaceAll("(?s)://.*@", "://***@");
    if (misuse instanceof UnmatchedArgumentException unmatched) {
      String first = unmatched.getUnmatched().get(0);
      problem =
          first.startsWith("-")
              ? "there is no option " + first.replaceFirst("(?s)(--[\\w-]*|-.).*", "$1")
              : misuse.getCommandLine().getParent() == null
                  ? "there is no such command"
                  : "there are too many arguments";
      if (!unmatched.getSuggestions().isEmpty()) {
        hint = "did you mean " + unmatched.getSuggestions().get(0) + "? If not, " + hint;
      }
    }
    Terminal.complain(problem + " (" + hint + ")");
    return Exit.MISUSE;
  }

  private static int failed(Exception failure) {
    int exit = Exit.of(failure);
    Terminal.complain(exit == Exit.BROKEN ? failure.toString() : failure.getMessage());
    return exit;
  }

  @Override
  public String[] getVersion() {
    return new String[] {"baton " + Main.class.getPackage().getImplementationVersion()};
  }
}

package dev.baton.cli;

import dev.baton.internal.Messages;
import dev.baton.observe.Inspector;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "release",
    description = {
      "Revoke one hold. Its holder is told, and then the next waiter enters.",
      "If the holder is stuck, that takes one lease. A stale token changes nothing, and exits with 1."
    },
    footer = {"  baton locks sku:42", "  baton release sku:42 --token 1841932800123456512"})
final class ReleaseCommand extends Subcommand.Reporting {
  @Parameters(paramLabel = "NAME", description = "The lock.")
  private String name = "";

  @Option(
      names = "--token",
      required = true,
      paramLabel = "N",
      description = "The hold's token, as 'baton locks' shows it.")
  private long token;

  @Override
  public Integer call() throws InterruptedException {
    Typed.name(name);
    try (Inspector inspector = target().inspect()) {
      boolean released = inspector.revoke(name, token);
      if (json) {
        Json.print(Json.object("name", name, "token", Long.toString(token), "released", released));
      } else if (released) {
        Terminal.say("The hold on " + Messages.quoted(name) + " with token " + token + " is over.");
      } else {
        Terminal.complain(
            "nothing was changed: token "
                + token
                + " does not hold "
                + Messages.quoted(name)
                + "; "
                + whoDoes(inspector));
      }
      return released ? Exit.OK : Exit.NO;
    }
  }

  private String whoDoes(Inspector inspector) {
    return inspector.locksNamed(name).stream()
        .flatMap(lock -> lock.holders().stream())
        .findFirst()
        .map(holder -> holder.label() + " does, with token " + holder.token())
        .orElse("nobody does");
  }
}

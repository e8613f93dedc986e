package dev.baton.cli;

import dev.baton.internal.Messages;
import dev.baton.redis.Address;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "ui",
    description = {
      "Serve a live, read-only page of clients, locks and queues.",
      "It has no sign-in, and shows lock and host names to whoever can reach it."
    },
    footer = {"  baton ui", "  baton ui --bind 0.0.0.0 --port 8080 --allow-host baton.internal"})
final class UiCommand extends Subcommand {
  @Option(names = "--port", paramLabel = "N", description = "Default: 7379. With 0, any free port.")
  private int port = 7379;

  @Option(names = "--bind", paramLabel = "ADDRESS", description = "Default: 127.0.0.1.")
  private String bind = "127.0.0.1";

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      description = "A name by which browsers reach it, besides localhost and its address.")
  private List<String> hosts = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    target().builder(); // A bad setting is for the terminal, and not for the page.
    InetSocketAddress address = new InetSocketAddress(bind, port);
    if (address.isUnresolved()) {
      throw new IllegalArgumentException(
          "--bind must be an address of this host, but was " + Messages.quoted(bind));
    }
    List<String> allowed = Stream.concat(hosts.stream(), Stream.of(bind)).toList();
    try {
      int bound = PageServer.start(address, allowed, new PageData(target()));
      String host = address.getAddress().isAnyLocalAddress() ? "localhost" : bind;
      Terminal.say(
          "Watching namespace "
              + Messages.quoted(target().namespace())
              + " at http://"
              + new Address(host, bound)
              + "/");
    } catch (BindException e) {
      throw new IllegalArgumentException(
          "cannot listen on "
              + new Address(bind, port)
              + " ("
              + e.getMessage()
              + "); try another --port or --bind",
          e);
    }
    Terminal.OUT.flush();
    Thread.currentThread().join();
    return Exit.OK;
  }
}

package dev.baton.cli;

import dev.baton.RedisUnavailableException;
import dev.baton.internal.Messages;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import dev.baton.observe.LockKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "locks",
    description = "Show who holds each lock, since when, and who waits. The oldest hold is first.",
    footer = {
      "  baton locks",
      "  baton locks 'sku:*' --watch",
      "  baton locks --json | jq -r '.locks[] | select(.waiting > 10) | .name'"
    })
final class LocksCommand extends Subcommand.Reporting {
  private static final int MOST_LOCKS = 1_000_000;
  private static final int WATCHED_LOCKS = 40;
  private static final int NAMED_WAITERS = 3;
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(
      arity = "0..1",
      paramLabel = "PATTERN",
      description = "For the whole name: * is any text, ? any one character.")
  private String pattern = "*";

  @Option(
      names = {"-w", "--watch"},
      description = "Read again every second. With --json, print a line each time.")
  private boolean watch;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Show only the N oldest. Default: all, or 40 in a watched table.")
  private @Nullable Integer limit;

  @Override
  public Integer call() throws InterruptedException {
    Typed.name(pattern);
    if (limit != null && limit < 1) {
      throw new IllegalArgumentException("--limit must be at least 1, but was " + limit);
    }
    try (Inspector inspector = target().inspect()) {
      if (watch) {
        watch(inspector);
      } else {
        show(Reading.take(inspector, pattern, MOST_LOCKS));
      }
    }
    return Exit.OK;
  }

  /** Until it is stopped, or nobody reads. */
  private void watch(Inspector inspector) throws InterruptedException {
    String clear = !json && CommandLine.Help.Ansi.AUTO.enabled() ? CLEAR_SCREEN : "";
    for (Duration rest = Duration.ZERO; !Terminal.OUT.checkError(); ) {
      Thread.sleep(rest.toMillis());
      rest = Duration.ofSeconds(1);
      Terminal.OUT.print(clear); // It stays in the buffer until there is something to show.
      try {
        Reading reading = Reading.take(inspector, pattern, MOST_LOCKS);
        show(reading);
        rest = reading.rest(rest);
      } catch (RedisUnavailableException e) {
        if (json) {
          Json.print(Json.failure(e));
        } else {
          Terminal.say("Redis is down: " + e.getMessage());
        }
      }
    }
  }

  private void show(Reading reading) {
    int most = limit != null ? limit : watch && !json ? WATCHED_LOCKS : MOST_LOCKS;
    List<LockInfo> shown = reading.locks().stream().limit(most).toList();
    if (json) {
      Json.print(reading.json(shown));
      return;
    }
    if (!reading.recoveryLeft().isZero()) {
      Terminal.say(
          "Redis is recovering, with up to "
              + Terminal.age(reading.recoveryLeft())
              + " to go. It grants nothing, and holders may be missing here. "
              + Messages.waitingFor(reading.waitingFor(), reading.waitingFor().size())
              + ".");
    }
    if (shown.isEmpty()) {
      Terminal.say(
          "No locks in use in namespace "
              + Messages.quoted(target().namespace())
              + (pattern.equals("*") ? "." : " match " + Messages.quoted(pattern) + "."));
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of("NAME", "KIND", "APPLICATION", "HOST", "PID", "AGE", "TOKEN", "HEARD", "WAITING"));
    shown.forEach(lock -> addRows(lock, rows));
    Terminal.table(rows);
    Terminal.say("");
    Terminal.say(
        shown.size()
            + " of "
            + (reading.truncated() ? "more than " : "")
            + reading.locks().size()
            + (" in use, read at " + reading.at() + " in " + Terminal.age(reading.took()) + "."));
    Terminal.say(
        "A live process reports its threads within 0.3 s. HEARD is when Redis last heard from it.");
  }

  private static void addRows(LockInfo lock, List<List<String>> rows) {
    String waiting = waiting(lock);
    if (lock.holders().isEmpty()) {
      rows.add(List.of(lock.name(), Json.word(lock.kind()), "-", "-", "-", "-", "-", "-", waiting));
    }
    for (LockInfo.Holder holder : lock.holders()) {
      ClientInfo client = holder.client();
      String side = holder.shared() ? "read" : "write";
      rows.add(
          List.of(
              lock.name(),
              lock.kind() == LockKind.READ_WRITE ? side : Json.word(lock.kind()),
              client.application().isEmpty() ? "-" : client.application(),
              client.host(),
              Long.toString(client.pid()),
              Terminal.age(holder.age()),
              Long.toString(holder.token()),
              Terminal.age(client.silence()) + " ago",
              waiting));
      waiting = "";
    }
  }

  private static String waiting(LockInfo lock) {
    if (lock.queue().isEmpty()) {
      return Integer.toString(lock.waiting());
    }
    return lock.queue().stream()
        .limit(NAMED_WAITERS)
        .map(each -> each.count() + " in " + each.client().label())
        .collect(
            Collectors.joining(
                ", ", lock.waiting() + ": ", lock.queue().size() > NAMED_WAITERS ? ", ..." : ""));
  }
}

package dev.baton.cli;

import dev.baton.Baton;
import dev.baton.limit.Decision;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "limit",
    description = {
      "Try, show or reset one caller's rate limit. A refused try exits with 1.",
      "Redis stores only usage, so give the rates that the application uses."
    },
    footer = {
      "  baton limit api user:42 --rate 5/10s && curl ...",
      "  baton limit api user:42 --rate 5/10s --rate 'sliding 100/h' --show",
      "  baton limit api user:42 --reset"
    })
final class LimitCommand extends Subcommand.Reporting {
  private static final Pattern WINDOW = Pattern.compile("(?is)\\s*(?:(fixed)|sliding)[\\s:]+(.*)");

  @Parameters(index = "0", paramLabel = "NAME", description = "The limiter.")
  private String name = "";

  @Parameters(index = "1", paramLabel = "KEY", description = "The caller.")
  private String key = "";

  @Option(
      names = "--rate",
      paramLabel = "RATE",
      description = "A token bucket such as 5/10s, or a window: 'fixed 5/10s', 'sliding 5/10s'.")
  private List<String> rates = new ArrayList<>();

  @Option(
      names = "--burst",
      paramLabel = "N",
      description = "The burst of a single token bucket. Default: its permits.")
  private @Nullable Long burst;

  @Option(names = "--permits", paramLabel = "N", description = "How many to take. Default: 1.")
  private long permits = 1;

  @Option(names = "--show", description = "Take nothing, and show what is left.")
  private boolean show;

  @Option(names = "--reset", description = "Forget all that the caller has used.")
  private boolean reset;

  @Mixin private final Membership membership = new Membership();

  @Override
  public Integer call() {
    Typed.name(name);
    Typed.name(key);
    Rate[] parsed = rates();
    try (Baton baton = membership.join(target(), "baton limit")) {
      RateLimiter limiter = baton.limiter(name, parsed);
      if (reset) {
        limiter.reset(key);
        report("reset", "reset", true);
        return Exit.OK;
      }
      Decision decision = show ? limiter.peek(key) : limiter.tryAcquire(key, permits);
      long retryMillis = decision.retryAfter().plusNanos(999_999).toMillis();
      report(
          (show ? "" : decision.allowed() ? "allowed, " : "refused, ")
              + (decision.remaining() + " left")
              + (decision.allowed()
                  ? ""
                  : ", retry in " + Terminal.age(Duration.ofMillis(retryMillis))),
          "allowed",
          decision.allowed(),
          "remaining",
          decision.remaining(),
          "retryAfterMillis",
          retryMillis);
      return show || decision.allowed() ? Exit.OK : Exit.NO;
    }
  }

  private void report(String line, Object... namesAndValues) {
    if (json) {
      Json.print(Json.object(namesAndValues));
    } else {
      Terminal.say(line);
    }
  }

  private Rate[] rates() {
    if (show && reset) {
      throw new IllegalArgumentException("give --show or --reset, not both");
    } else if (rates.isEmpty() && !reset) {
      throw new IllegalArgumentException("give the limit's --rate, such as 5/10s");
    } else if (burst != null && rates.size() != 1) {
      throw new IllegalArgumentException("--burst goes with exactly one --rate");
    }
    // A reset removes the usage under every rate, so any will do.
    return (rates.isEmpty() ? List.of("1/s") : rates).stream().map(this::rate).toArray(Rate[]::new);
  }

  private Rate rate(String text) {
    Matcher window = WINDOW.matcher(text);
    Rate rate = Rate.parse(window.matches() ? window.group(2) : text);
    if (window.matches()) {
      rate =
          window.group(1) != null
              ? Rate.fixedWindow(rate.permits(), rate.period())
              : Rate.slidingWindow(rate.permits(), rate.period());
    }
    return burst == null ? rate : rate.withBurst(burst);
  }
}

package dev.baton.conformance;

import dev.baton.cache.Cache;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** A caller whose loader has begun, and goes on when the test says so. */
public final class SlowLoad {
  private final CompletableFuture<Boolean> allowed = new CompletableFuture<>();
  private final Task<String> caller;

  public SlowLoad(Cache<String> cache, String key, Callable<String> outcome) throws Exception {
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    Cache.Loader<String, Exception> loader =
        missing -> {
          begun.complete(true);
          Scenario.resultOf(allowed);
          return outcome.call();
        };
    caller = Task.call(() -> cache.get(key, loader));
    Scenario.resultOf(begun);
  }

  public void proceed() {
    allowed.complete(true);
  }

  /** What the caller gets. */
  public String finish() throws Exception {
    proceed();
    return caller.result();
  }
}

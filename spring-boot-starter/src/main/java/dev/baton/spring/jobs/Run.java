package dev.baton.spring.jobs;

import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One scheduled run's use of the job's lease. Closing it only says that the run is over. */
record Run(Lease lease, CompletableFuture<Void> over) implements Lease {
  @Override
  public long token() {
    return lease.token();
  }

  @Override
  public long token(String name) {
    return lease.token(name);
  }

  @Override
  public boolean isHeld() {
    return lease.isHeld();
  }

  @Override
  public void ensureHeld() {
    lease.ensureHeld();
  }

  @Override
  public void onLost(Consumer<LossReason> listener) {
    lease.onLost(listener);
  }

  @Override
  public void close() {
    over.complete(null);
  }

  @Override
  public CompletableFuture<Void> closeAsync() {
    close();
    return CompletableFuture.completedFuture(null);
  }
}

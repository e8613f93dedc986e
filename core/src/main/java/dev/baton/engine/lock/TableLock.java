package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.engine.Inputs;
import dev.baton.engine.table.Demand;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A demand, with every way of calling it. */
final class TableLock implements DistributedLock {
  final Demand demand;
  private final Locks locks;

  TableLock(Locks locks, Demand demand) {
    this.locks = locks;
    this.demand = demand;
  }

  private Wait newWait(Duration wait) {
    TableLease lease = new TableLease(locks.threads, locks.shards.of(demand.name), demand);
    return new Wait(locks, lease, Inputs.nanos("wait", wait));
  }

  Wait await(Duration wait) throws InterruptedException {
    Wait ended = newWait(wait);
    throwIfInterrupted();
    ended.block(true);
    if (ended.wasInterrupted()) {
      throwIfInterrupted();
    }
    return ended;
  }

  Wait awaitUninterruptibly(Duration wait) {
    Wait ended = newWait(wait);
    ended.block(false);
    return ended;
  }

  void throwIfInterrupted() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("interrupted while waiting for " + demand);
    }
  }

  @Override
  public Lease acquire(Duration wait) throws InterruptedException {
    return await(wait).lease();
  }

  @Override
  public Optional<Lease> tryAcquire() {
    return Optional.ofNullable(awaitUninterruptibly(Duration.ZERO).leaseUnlessBusy());
  }

  @Override
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return Optional.ofNullable(await(wait).leaseUnlessBusy());
  }

  @Override
  public CompletableFuture<Lease> acquireAsync(Duration wait) {
    return newWait(wait).future();
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T call(Duration wait, Call<T, X> body)
      throws X, InterruptedException {
    requireNonNull(body, "body must not be null");
    Inputs.nanos("wait", wait);
    ThreadHolds mine = locks.holdsOfThisThread();
    Lease held = mine.reenter(demand);
    try (Lease scope =
        new Scope(mine, demand, held != null ? held : mine.enter(demand, acquire(wait)))) {
      return body.call(scope);
    }
  }

  @Override
  public Lock asLock() {
    return new JdkLock(locks, this);
  }

  @Override
  public String toString() {
    return demand.toString();
  }
}

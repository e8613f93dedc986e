package dev.baton.engine.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.Futures;
import dev.baton.engine.Threads;
import dev.baton.engine.Timing;
import dev.baton.engine.table.Errand;
import dev.baton.engine.table.Hold;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A leader is a lock held for long. One thread waits for it, tells the listener, and starts over.
 */
final class Campaign implements Election {
  private record Term(
      Lease lease, CompletableFuture<Boolean> stop, CompletableFuture<Boolean> over) {}

  private final TableLock lock;
  private final Listener listener;
  private final Thread thread = Threads.daemon("election", this::campaign);

  private @Nullable CompletableFuture<Lease> request;
  private volatile @Nullable Term term;
  private boolean inElected;
  private volatile boolean closed;

  Campaign(TableLock lock, Listener listener) {
    this.lock = lock;
    this.listener = listener;
  }

  /** Takes its place in the queue before it returns. */
  void start() {
    var unused = request();
    thread.start();
  }

  private CompletableFuture<Lease> request() {
    CompletableFuture<Lease> made = lock.takeAsync(Wait.ENDLESS_NANOS);
    synchronized (this) {
      request = made;
    }
    if (closed) {
      made.cancel(false);
    }
    return made;
  }

  private void campaign() {
    try {
      for (CompletableFuture<Lease> next = request;
          next != null;
          next = closed ? null : request()) {
        try {
          lead(new Term(next.join(), new CompletableFuture<>(), new CompletableFuture<>()));
        } catch (CompletionException | CancellationException | BatonException e) {
          boolean refused =
              e.getCause() != null
                  && e.getCause().getClass() == BatonException.class
                  && !lock.locks.shards.of(lock.demand.name).table.isClosed();
          Threads.LOG.log(
              refused ? Level.WARNING : Level.DEBUG,
              "The campaign for " + lock + " starts again",
              e);
          Timing timing = lock.locks.timing;
          LockSupport.parkNanos(closed ? 0 : refused ? timing.marginNanos() : timing.pollNanos());
        }
      }
    } catch (IllegalStateException batonClosed) {
      closed = true;
    }
  }

  private void lead(Term current) {
    boolean failed = false;
    try (Lease lease = current.lease) {
      lease.onLost(reason -> end(current));
      if (begin(current)) {
        failed = !told(() -> listener.elected(lease.token()));
        synchronized (this) {
          inElected = false;
          failed &= !current.stop.isDone();
        }
        Thread.interrupted();
        if (!failed) {
          current.stop.join();
        }
        current.stop.complete(true);
        told(listener::deposed);
      }
    } finally {
      term = null;
      current.over.complete(true);
    }
    LockSupport.parkNanos(failed ? lock.locks.timing.pollNanos() : 0);
  }

  private boolean begin(Term current) {
    boolean held = current.lease.isHeld();
    synchronized (this) {
      inElected = held && !closed && !current.stop.isDone();
      term = inElected ? current : null;
      return inElected;
    }
  }

  private boolean told(Runnable call) {
    try {
      call.run();
      return true;
    } catch (Exception | Error e) {
      Threads.LOG.log(Level.WARNING, "The listener of " + lock + " threw", e);
      return false;
    }
  }

  /** Returns once the listener has been told and the lock released, unless the listener calls. */
  private void end(@Nullable Term ending) {
    if (ending == null) {
      return;
    }
    boolean fromListener = Thread.currentThread() == thread;
    synchronized (this) {
      if (ending.stop.complete(true) && inElected && ending.equals(term) && !fromListener) {
        thread.interrupt();
      }
    }
    if (!fromListener) {
      // Not for ever: the listener may be waiting for this very thread.
      Futures.endsBy(ending.over, System.nanoTime() + lock.locks.timing.leaseNanos());
    }
  }

  @Override
  public boolean isLeader() {
    Term current = term;
    return current != null && !current.stop.isDone() && current.lease.isHeld();
  }

  @Override
  public Optional<Leader> leader() {
    return leader(lock);
  }

  static Optional<Leader> leader(TableLock lock) {
    Errand errand = Errand.holder(lock.demand);
    ByteBuffer holder =
        lock.locks.shards.of(lock.demand.name).run(errand, "no news of " + lock).data();
    if (!holder.hasRemaining()) {
      return Optional.empty();
    }
    long token = Hold.firstToken((long) holder.getDouble());
    return Optional.of(new Leader(UTF_8.decode(holder).toString(), token));
  }

  @Override
  public void stepDown() {
    end(term);
  }

  @Override
  public void close() {
    CompletableFuture<Lease> pending;
    synchronized (this) {
      closed = true;
      pending = request;
    }
    if (pending != null) {
      pending.cancel(false);
    }
    stepDown();
  }
}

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
import dev.baton.lock.LossReason;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/*
 * A leader is a lock held for long. One thread waits for it, tells the listener, and starts over.
 *
 * I1. Every call of elected() is followed by one of deposed(), with no allocation in between. The
 *     thread watches the lease's deadline itself, so that holds even while the heap is full.
 * I2. A term is over only once its request is withdrawn or its lease released. The thread keeps
 *     trying that, whatever is thrown, and only then starts the next term or ends.
 */
final class Campaign implements Election {
  /** One request, and the leadership that may follow. */
  private final class Term extends LossListener {
    final CompletableFuture<Boolean> over = new CompletableFuture<>();
    final CompletableFuture<Lease> request =
        lock.takeAsync(Wait.ENDLESS_NANOS, lock.locks.threads.internalFuture());

    /** Set as it starts to lead. */
    volatile @Nullable Lease lease;

    volatile boolean stopped;
    boolean inElected;

    @Override
    public void accept(LossReason reason) {
      lock.locks.threads.internal(this::stop);
      // Not for ever: the listener may be stuck.
      var unused = lock.locks.threads.after(timing.leaseNanos(), this::finish);
    }

    void stop() {
      synchronized (Campaign.this) {
        if (!stopped && inElected && Thread.currentThread() != thread) {
          thread.interrupt();
        }
        stopped = true;
      }
      LockSupport.unpark(thread);
    }

    boolean leads() {
      Lease held = lease;
      return held != null && !stopped && held.isHeld();
    }

    void end() {
      stopped = true;
      if (!request.cancel(false) && !request.isCompletedExceptionally()) {
        Leases.discard(request.join());
      }
      finish();
      over.complete(true);
    }
  }

  private final TableLock lock;
  private final Timing timing;
  private final Listener listener;
  private final Thread thread = Threads.daemon("election", this::campaign);

  private volatile Term term;
  private volatile boolean closed;

  /** Takes its place in the queue before it returns. */
  Campaign(TableLock lock, Listener listener) {
    this.lock = lock;
    this.timing = lock.locks.timing;
    this.listener = listener;
    this.term = new Term();
  }

  void start() {
    try {
      thread.start();
    } catch (Throwable e) {
      term.end();
      throw e;
    }
  }

  private void campaign() {
    do {
      try {
        serve(term.over.isDone() ? nextTerm() : term);
      } catch (Throwable e) {
        pauseAfter(e);
      }
    } while (!closed || !term.over.isDone());
  }

  private Term nextTerm() {
    try {
      term = new Term();
    } catch (IllegalStateException batonClosed) {
      closed = true;
    }
    return term;
  }

  private void serve(Term current) {
    boolean failed = false;
    try {
      if (!closed && !current.stopped) {
        try (Lease lease = current.request.join()) {
          lease.onLost(current);
          failed = begin(current, lease) && !lead(current, lease);
        }
      }
    } finally {
      current.end();
    }
    LockSupport.parkNanos(failed ? timing.pollNanos() : 0);
  }

  private synchronized boolean begin(Term current, Lease lease) {
    current.inElected = !closed && !current.stopped && lease.isHeld();
    current.lease = current.inElected ? lease : null;
    return current.inElected;
  }

  /** Returns false if the listener failed to start. */
  private boolean lead(Term current, Lease lease) {
    boolean started = false;
    try {
      listener.elected(lease.token());
      started = true;
      leaveElected(current);
      while (current.leads()) {
        Thread.interrupted();
        LockSupport.parkNanos(this, timing.pollNanos());
      }
    } catch (Throwable e) {
      warn(e);
    }
    leaveElected(current);
    started |= current.stopped;
    current.stopped = true;
    Thread.interrupted();
    try {
      listener.deposed();
    } catch (Throwable e) {
      warn(e);
    }
    return started;
  }

  private synchronized void leaveElected(Term current) {
    current.inElected = false;
  }

  private void warn(Throwable thrown) {
    try {
      Threads.LOG.log(Level.WARNING, "The listener or the leader of " + lock + " threw", thrown);
    } catch (Throwable e) {
      Threads.report(e);
    }
  }

  private void pauseAfter(Throwable thrown) {
    boolean refused = false;
    try {
      Throwable cause = thrown.getCause();
      refused =
          cause != null
              && cause.getClass() == BatonException.class
              && !lock.locks.shards.of(lock.demand.name).table.isClosed();
      Level level = refused || thrown instanceof Error ? Level.WARNING : Level.DEBUG;
      Threads.LOG.log(level, "The campaign for " + lock + " starts again", thrown);
    } catch (Throwable e) {
      Threads.report(e);
    }
    boolean done = closed && term.over.isDone();
    LockSupport.parkNanos(done ? 0 : refused ? timing.marginNanos() : timing.pollNanos());
  }

  @Override
  public boolean isLeader() {
    return term.leads();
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

  /** Returns once the listener has been told and the lock released, unless the listener calls. */
  @Override
  public void stepDown() {
    Term current = term;
    if (current.lease != null) {
      current.stop();
      if (Thread.currentThread() != thread) {
        // Not for ever: the listener may be waiting for this very thread.
        Futures.endsBy(current.over, System.nanoTime() + timing.leaseNanos());
      }
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    term.request.cancel(false);
    stepDown();
  }
}

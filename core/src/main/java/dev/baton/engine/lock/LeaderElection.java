package dev.baton.engine.lock;

import dev.baton.BatonException;
import dev.baton.engine.runtime.BatonThread;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Scheduler;
import dev.baton.engine.runtime.Timing;
import dev.baton.engine.store.LockStore;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.lang.System.Logger.Level;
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
final class LeaderElection implements Election {
  /** One request, and the leadership that may follow. */
  private final class Term extends LossListener {
    final CompletableFuture<Boolean> over = new CompletableFuture<>();
    final PoolFuture<ManagedLease> request = scheduler.internalFuture();

    /** Set as it starts to lead. */
    volatile @Nullable Lease lease;

    volatile boolean stopped;
    boolean inElected;

    Term() {
      lock.start(lock.specs(), QueueWait.ENDLESS_NANOS, null, request);
    }

    @Override
    public void accept(LossReason reason) {
      scheduler.internal(this::stop);
      // Not for ever: the listener may be stuck.
      var unused = scheduler.after(timing.leaseNanos(), this::finish);
    }

    void stop() {
      synchronized (LeaderElection.this) {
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
        request.join().discard();
      }
      finish();
      over.complete(true);
    }
  }

  private final NamedLock lock;
  private final LockStore store;
  private final Scheduler scheduler;
  private final Timing timing;
  private final Listener listener;
  private final Thread thread = new BatonThread("election", this::run);

  private volatile Term term;
  private volatile boolean closed;
  private boolean wasRefused;

  /** Takes its place in the queue before it returns. */
  LeaderElection(NamedLock lock, LockStore store, Timing timing, Listener listener) {
    this.store = store;
    this.scheduler = lock.scheduler;
    this.lock = lock;
    this.timing = timing;
    this.listener = listener;
    this.term = new Term();
  }

  Election start() {
    try {
      thread.start();
      return this;
    } catch (Throwable e) {
      term.end();
      throw e;
    }
  }

  private void run() {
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
      scheduler.log(Level.WARNING, "The listener or the leader of " + lock + " threw", thrown);
    } catch (Throwable e) {
      scheduler.report(e);
    }
  }

  private void pauseAfter(Throwable thrown) {
    boolean refused = false;
    try {
      Throwable cause = thrown.getCause();
      refused =
          cause != null
              && cause.getClass() == BatonException.class
              && !lock.outageLimit.startup().isClosed();
      Level level =
          (refused && !wasRefused) || thrown instanceof Error ? Level.WARNING : Level.DEBUG;
      wasRefused = refused;
      scheduler.log(level, "The campaign for " + lock + " starts again", thrown);
    } catch (Throwable e) {
      scheduler.report(e);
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
    return store.holder(lock.spec);
  }

  /** Returns once the listener has been told and the lock released, unless the listener calls. */
  @Override
  public void stepDown() {
    Term current = term;
    if (current.lease != null) {
      current.stop();
      if (Thread.currentThread() != thread) {
        // Not for ever: the listener may be waiting for this very thread.
        scheduler.await(current.over, scheduler.now() + timing.leaseNanos());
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

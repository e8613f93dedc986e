package dev.baton.engine.lock;

import static java.util.Objects.requireNonNull;

import dev.baton.LeaseLostException;
import dev.baton.lock.Lease;
import dev.baton.lock.LossReason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One use of a lease that may have others. Closing it ends that use, with its listeners. */
abstract class View implements Lease {
  final Lease lease;

  private final List<LossListener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean closed = new AtomicBoolean();

  View(Lease lease) {
    this.lease = lease;
  }

  /** The lease in the table under any number of views. */
  static @Nullable TableLease innermost(@Nullable Lease lease) {
    return lease instanceof View view
        ? innermost(view.lease)
        : lease instanceof TableLease found ? found : null;
  }

  /** Ends this use, once. Returns the lease if it is now to be closed. */
  abstract @Nullable Lease end();

  @Override
  public final long token() {
    return lease.token();
  }

  @Override
  public final long token(String name) {
    return lease.token(name);
  }

  @Override
  public final boolean isHeld() {
    return !closed.get() && lease.isHeld();
  }

  @Override
  public final void ensureHeld() {
    lease.ensureHeld();
    if (closed.get()) {
      throw new IllegalStateException("this use of the " + lease + " is closed");
    }
  }

  @Override
  public final void onLost(Consumer<LossReason> listener) {
    LossListener wrapped =
        LossListener.of(listener, requireNonNull(innermost(lease)).locks.threads);
    listeners.add(wrapped);
    lease.onLost(wrapped);
  }

  @Override
  public final void close() {
    Lease last = endOnce();
    if (last != null) {
      last.close();
    }
  }

  @Override
  public final CompletableFuture<Void> closeAsync() {
    return closeAsync(Lease::closeAsync);
  }

  final CompletableFuture<Void> closeAsync(Function<Lease, CompletableFuture<Void>> closeLast) {
    try {
      Lease last = endOnce();
      return last == null ? CompletableFuture.completedFuture(null) : closeLast.apply(last);
    } catch (LeaseLostException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Like {@link #end}, and safe to repeat. */
  final @Nullable Lease endOnce() {
    if (!closed.compareAndSet(false, true)) {
      return null;
    }
    TableLease held = listeners.isEmpty() ? null : innermost(lease);
    if (held != null && held.isHeld()) {
      for (int i = 0; i < listeners.size(); i++) {
        held.forget(listeners.get(i));
      }
    }
    return end();
  }

  @Override
  public final String toString() {
    return lease.toString();
  }
}

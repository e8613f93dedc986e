package dev.baton.spring.data;

import dev.baton.internal.Transaction;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** A transaction in a subscription's context. */
final class ReactiveTransaction
    implements Transaction, org.springframework.transaction.reactive.TransactionSynchronization {
  private static final boolean HAS_R2DBC =
      ClassUtils.isPresent(
          "org.springframework.r2dbc.connection.ConnectionHolder",
          ReactiveTransaction.class.getClassLoader());

  /** The record of leases that all calls inside it share. */
  final Object owner;

  final NameQueues queues = new NameQueues();

  /** The one that it has suspended, or one further out, if Baton has met any. */
  final @Nullable ReactiveTransaction outer;

  private final TransactionContext context;
  private final boolean allowSnapshots;
  private final List<Lease> kept = new ArrayList<>();
  private volatile boolean suspended;
  private volatile boolean open = true;
  private volatile boolean ended;

  private ReactiveTransaction(TransactionContext context, Object owner, boolean allowSnapshots) {
    this.context = context;
    this.owner = owner;
    this.allowSnapshots = allowSnapshots;
    this.outer = innermost(context);
  }

  /** It may be suspended. */
  static @Nullable ReactiveTransaction innermost(TransactionContext context) {
    synchronized (context) {
      return (ReactiveTransaction) context.getResources().get(ReactiveTransaction.class);
    }
  }

  /** {@code owner} is asked if Baton meets the transaction for the first time. */
  static @Nullable ReactiveTransaction current(
      TransactionContext context, Supplier<Object> owner, boolean allowSnapshots) {
    synchronized (context) {
      var synchronizations = context.getSynchronizations();
      ReactiveTransaction known = innermost(context);
      if (!context.isActualTransactionActive() || synchronizations == null) {
        return null;
      } else if (known != null && !known.suspended) {
        return known;
      }
      ReactiveTransaction met = new ReactiveTransaction(context, owner.get(), allowSnapshots);
      synchronizations.add(met);
      context.getResources().put(ReactiveTransaction.class, met);
      return met;
    }
  }

  @Override
  public void beforeLock(String lock) {
    Integer declared = context.getCurrentTransactionIsolationLevel();
    if (!allowSnapshots) {
      SnapshotRule.check(
          lock, declared != null ? declared : HAS_R2DBC ? R2dbcCommits.isolation(context) : 0);
    }
  }

  @Override
  public void keep(Lease lease) {
    synchronized (kept) {
      if (!ended) {
        kept.add(lease);
        return;
      }
    }
    var unused = lease.closeAsync();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  boolean hasEnded() {
    return ended;
  }

  private List<Lease> kept() {
    synchronized (kept) {
      return List.copyOf(kept);
    }
  }

  @Override
  public Mono<Void> suspend() {
    return Mono.fromRunnable(() -> suspended = true);
  }

  @Override
  public Mono<Void> resume() {
    return Mono.fromRunnable(() -> suspended = false);
  }

  @Override
  public Mono<Void> beforeCommit(boolean readOnly) {
    return Mono.fromRunnable(() -> kept().forEach(Lease::ensureHeld));
  }

  @Override
  public Mono<Void> beforeCompletion() {
    return Mono.fromRunnable(() -> open = false);
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.defer(
        () -> {
          ended = true;
          synchronized (context) {
            context.getResources().compute(ReactiveTransaction.class, (key, current) -> outer);
          }
          CompletableFuture<?>[] released =
              kept().stream().map(Lease::closeAsync).toArray(CompletableFuture<?>[]::new);
          return Mono.fromFuture(CompletableFuture.allOf(released), true).onErrorComplete();
        });
  }
}

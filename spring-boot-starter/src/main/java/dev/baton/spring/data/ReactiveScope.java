package dev.baton.spring.data;

import dev.baton.internal.Caller;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Transaction;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.util.context.ContextView;

/** One subscription to a locked method. It is in the context of everything inside that method. */
public final class ReactiveScope implements Caller {
  private final @Nullable ReactiveScope parent;
  private final @Nullable TransactionContext context;
  private final @Nullable ReactiveTransaction transaction;
  private final @Nullable ReactiveTransaction innermost;
  private final Object owner;
  private final Set<String> names;
  private final boolean apart;
  private final NameQueues queues = new NameQueues();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** For each chain of transactions, how many that began inside this scope are open. */
  private final Map<TransactionContext, Integer> openTransactions = new ConcurrentHashMap<>();

  private volatile @Nullable Lease lease;

  /**
   * @param names tell its locks from all others
   * @param apart whether the method has a transaction of its own, or none
   */
  public ReactiveScope(
      ContextView view,
      Set<String> names,
      boolean apart,
      FrameworkHooks hooks,
      boolean allowSnapshots) {
    this.parent = in(view);
    this.context = view.<TransactionContext>getOrEmpty(TransactionContext.class).orElse(null);
    this.names = names;
    this.apart = apart;
    ReactiveTransaction known = context == null ? null : ReactiveTransaction.innermost(context);
    Object record = parent != null ? parent.owner : known != null ? known.owner : hooks.newOwner();
    this.transaction =
        context == null || apart
            ? null
            : ReactiveTransaction.current(context, () -> record, allowSnapshots);
    this.innermost = transaction != null ? transaction : known;
    this.owner = transaction != null ? transaction.owner : record;
  }

  static @Nullable ReactiveScope in(ContextView view) {
    return view.<ReactiveScope>getOrEmpty(ReactiveScope.class).orElse(null);
  }

  private Stream<ReactiveScope> outwards() {
    return Stream.iterate(this, Objects::nonNull, scope -> scope.parent)
        .filter(scope -> !scope.ended.isDone());
  }

  /** Ends once the earlier calls that share a lease with this one have ended. */
  public CompletableFuture<?> awaitSiblings(boolean exclusive) {
    List<CompletableFuture<?>> turns = new ArrayList<>();
    synchronized (owner) { // So that all siblings are in the same order for every name.
      for (String name : names) {
        ReactiveScope holder =
            outwards().skip(1).filter(scope -> scope.names.contains(name)).findFirst().orElse(null);
        if (holder != null
            && exclusive
            && context != null
            && holder.openTransactions.getOrDefault(context, 0)
                > (apart || transaction == null ? 0 : 1)) {
          throw Transaction.notCommitted(name);
        }
        NameQueues shared =
            holder != null ? holder.queues : transaction != null ? transaction.queues : null;
        if (shared != null) {
          turns.add(shared.join(name, ended));
        }
      }
    }
    return CompletableFuture.allOf(turns.toArray(CompletableFuture<?>[]::new));
  }

  public void entered(Lease held) {
    lease = held;
  }

  public void end() {
    ended.complete(true);
  }

  /** For a commit: throws if this lease is lost, or one around it. */
  public void ensureHeld() {
    outwards()
        .map(scope -> scope.lease)
        .filter(Objects::nonNull)
        .forEach(CommitCheck::ensureNotLost);
  }

  void countTransaction(TransactionContext chain, int change) {
    outwards()
        .forEach(
            scope ->
                scope.openTransactions.merge(
                    chain, change, (one, other) -> one + other == 0 ? null : one + other));
  }

  @Override
  public Object owner() {
    return owner;
  }

  @Override
  public boolean isWithin(Object user) {
    return outwards().anyMatch(user::equals)
        || Stream.iterate(innermost, Objects::nonNull, each -> each.outer).anyMatch(user::equals);
  }

  @Override
  public @Nullable Transaction transaction() {
    return transaction == null || transaction.hasEnded() ? null : transaction;
  }
}

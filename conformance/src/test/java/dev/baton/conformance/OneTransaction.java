package dev.baton.conformance;

import dev.baton.Baton;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Transaction;
import dev.baton.internal.Transactions;
import dev.baton.lock.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A framework's transactions, one at a time, on the test's thread. */
public class OneTransaction implements Transactions {
  private final List<Lease> kept = new ArrayList<>();
  private Transaction current;

  public final FrameworkHooks joinTo(Baton baton) {
    FrameworkHooks hooks = baton.unwrap(FrameworkHooks.class);
    hooks.useTransactions(this);
    return hooks;
  }

  public final void begin() {
    current =
        new Transaction() {
          @Override
          public void beforeLock(String lock) {}

          @Override
          public void keep(Lease lease) {
            kept.add(lease);
          }

          @Override
          public boolean isOpen() {
            return true;
          }
        };
  }

  public final void end() {
    current = null;
    kept.stream().map(Lease::closeAsync).toList().forEach(CompletableFuture::join);
    kept.clear();
  }

  @Override
  public Transaction current() {
    return current;
  }
}

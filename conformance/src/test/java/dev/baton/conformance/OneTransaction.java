package dev.baton.conformance;

import dev.baton.Baton;
import dev.baton.internal.FrameworkHooks;
import dev.baton.internal.Transactions;
import java.util.ArrayList;
import java.util.List;

/** A framework's transactions, one at a time, on the test's thread. */
public class OneTransaction implements Transactions {
  private final List<Runnable> atEnd = new ArrayList<>();
  private Object current;

  public final FrameworkHooks joinTo(Baton baton) {
    FrameworkHooks hooks = baton.unwrap(FrameworkHooks.class);
    hooks.useTransactions(this);
    return hooks;
  }

  public final void begin() {
    current = new Object();
  }

  public final void end() {
    current = null;
    atEnd.forEach(Runnable::run);
    atEnd.clear();
  }

  @Override
  public Object current() {
    return current;
  }

  @Override
  public final void afterEnd(Runnable action) {
    atEnd.add(action);
  }

  @Override
  public final void beforeLock(String lock) {}
}

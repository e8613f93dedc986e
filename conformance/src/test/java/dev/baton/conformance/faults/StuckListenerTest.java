package dev.baton.conformance.faults;

import dev.baton.conformance.SingleServerScenario;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StuckListenerTest extends SingleServerScenario {
  @Test
  void aHolderReleasesAMarginAfterItsMaxHoldEvenIfAListenerIsStuck() throws Exception {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    closeLater(() -> gate.complete(null));
    Lease lease = connect(LEASE).lock(NAME, LockOptions.defaults().maxHold(BRIEF)).acquire(LONG);
    lease.onLost(reason -> gate.join());
    awaitNoEntries();
    gate.complete(null);
  }
}

package dev.baton.bench.lock;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.bench.harness.Plan;
import dev.baton.bench.harness.Race;
import dev.baton.bench.harness.Resources;
import dev.baton.bench.harness.Rig;
import dev.baton.bench.harness.Role;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LockEntrantTest {
  @Test
  void saleRejectsALockThatLetsEveryoneIn() throws Exception {
    LockClient.Mutex openDoor = () -> () -> {};
    Contender broken = new Contender("broken", Role.PEER, (uri, open) -> () -> name -> openDoor);
    Plan plan = new Plan(Set.of("broken"), 3, Duration.ofMillis(500), Duration.ZERO);

    try (Rig rig = new Rig();
        Resources open = new Resources()) {
      URI uri = URI.create(rig.server().uri());
      var entrant = new LockEntrant(broken, new Load(2, 8, Load.Work.SELL), rig, uri, open);

      assertThatThrownBy(() -> Race.run(rig, plan, List.of(entrant)))
          .hasMessageContaining("broken lost updates");
    }
  }
}

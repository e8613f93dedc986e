package dev.baton.bench.harness;

import java.net.URI;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Spring Data Redis, on which several peers run. */
public final class Springs {
  private Springs() {}

  public static LettuceConnectionFactory connect(URI uri, Resources open) {
    var connections = new LettuceConnectionFactory(uri.getHost(), uri.getPort());
    connections.start();
    open.onClose(connections::destroy);
    return connections;
  }
}

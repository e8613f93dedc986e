package dev.baton.conformance;

import dev.baton.jedis.JedisConnector;
import dev.baton.lettuce.LettuceConnector;
import dev.baton.redis.Connector;

/** The Redis clients that Baton runs on. */
public enum Adapter {
  JEDIS,
  LETTUCE;

  public Connector connector(String uri) {
    return switch (this) {
      case JEDIS -> JedisConnector.of(uri);
      case LETTUCE -> LettuceConnector.of(uri);
    };
  }
}

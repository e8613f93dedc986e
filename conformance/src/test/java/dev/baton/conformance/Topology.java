package dev.baton.conformance;

import dev.baton.testkit.RedisServer;

/** The shapes of Redis. The whole contract suite runs on each. */
public enum Topology {
  SINGLE_SERVER;

  Deployment start() {
    return switch (this) {
      case SINGLE_SERVER -> new Deployment.Single(RedisServer.start());
    };
  }
}

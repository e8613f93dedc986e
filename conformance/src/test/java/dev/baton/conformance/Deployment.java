package dev.baton.conformance;

import dev.baton.testkit.RedisServer;
import dev.baton.testkit.ReplicatedRedis;
import java.util.ArrayList;
import java.util.List;

/** Running servers, and the namespace that one test has on them. */
public interface Deployment extends AutoCloseable {
  String uri();

  List<RedisServer> primaries();

  default String namespace() {
    return Scenario.NAMESPACE;
  }

  @Override
  void close();

  /** The names of the fields in all of the namespace's lock tables. */
  default List<String> fields() {
    List<String> fields = new ArrayList<>();
    for (RedisServer server : primaries()) {
      for (String table : tablesOn(server)) {
        fields.addAll(server.list("HKEYS", table));
      }
    }
    return fields;
  }

  default List<String> tablesOn(RedisServer server) {
    return server.list("KEYS", namespace() + ":{*}:locks");
  }

  record Single(RedisServer server) implements Deployment {
    @Override
    public String uri() {
      return server.uri();
    }

    @Override
    public List<RedisServer> primaries() {
      return List.of(server);
    }

    @Override
    public void close() {
      server.close();
    }
  }

  /** Servers that one test has to itself, and may tamper with. */
  record Own(ReplicatedRedis redis) implements Deployment {
    @Override
    public String uri() {
      return redis.uri();
    }

    @Override
    public List<RedisServer> primaries() {
      return redis.primaries();
    }

    @Override
    public void close() {
      redis.close();
    }
  }

  /** A namespace on servers that other tests use too, and whose roles never change. */
  record Shared(String uri, List<RedisServer> primaries, String namespace) implements Deployment {
    @Override
    public void close() {}
  }
}

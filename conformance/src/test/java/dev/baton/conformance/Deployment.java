package dev.baton.conformance;

import dev.baton.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;

/** The running servers of a {@link Topology}. */
public interface Deployment extends AutoCloseable {
  String uri();

  List<RedisServer> primaries();

  @Override
  void close();

  /** The names of the fields in all of a namespace's lock tables. */
  default List<String> fields(String namespace) {
    List<String> fields = new ArrayList<>();
    for (RedisServer server : primaries()) {
      for (String table : server.list("KEYS", namespace + ":{*}:locks")) {
        fields.addAll(server.list("HKEYS", table));
      }
    }
    return fields;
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
}

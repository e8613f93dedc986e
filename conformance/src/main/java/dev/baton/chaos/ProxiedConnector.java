package dev.baton.chaos;

import dev.baton.redis.Address;
import dev.baton.redis.Connection;
import dev.baton.redis.Connector;
import dev.baton.redis.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Reaches each server through a proxy, although Sentinels and Cluster nodes announce real ports.
 *
 * @param proxyPorts by the port of the server
 */
record ProxiedConnector(Connector direct, Map<Integer, Integer> proxyPorts) implements Connector {
  @Override
  public OptionalInt database() {
    return direct.database();
  }

  @Override
  public List<Address> seeds() {
    return direct.seeds();
  }

  @Override
  public @Nullable String sentinelMaster() {
    return direct.sentinelMaster();
  }

  @Override
  public Connection connectToSentinel(Address sentinel, Duration timeout) throws IOException {
    return direct.connectToSentinel(proxyOf(sentinel), timeout);
  }

  @Override
  public Connection connect(Address node, Duration timeout) throws IOException {
    return direct.connect(proxyOf(node), timeout);
  }

  @Override
  public Subscription subscribe(Address node, Duration timeout) throws IOException {
    return direct.subscribe(proxyOf(node), timeout);
  }

  @Override
  public void close() {
    direct.close();
  }

  private Address proxyOf(Address server) throws IOException {
    Integer port = proxyPorts.get(server.port());
    if (port == null) {
      throw new IOException(server + " is not a server of this run");
    }
    return new Address(server.host(), port);
  }
}

package dev.baton.chaos;

import dev.baton.testkit.FaultProxy;
import dev.baton.testkit.RedisServer;
import java.util.List;
import java.util.Map;

/** Running servers, and the ways in which they and their network can fail. */
interface Deployment extends AutoCloseable {
  List<RedisServer> primaries();

  /** Where the worker in this seat connects. */
  String uri(int seat);

  /** That worker's proxies, by the port that it takes for the server's. */
  Map<Integer, FaultProxy> proxies(int seat);

  List<Fault> faults();

  /** Brings back the servers that a fault has left out, so that the next can fail over again. */
  default void restore() throws InterruptedException {}

  @Override
  void close();
}

package dev.baton.chaos;

import dev.baton.testkit.RedisServer;
import java.util.List;

/** Running servers, and the ways in which they and their network can fail. */
interface Deployment extends AutoCloseable {
  List<RedisServer> primaries();

  /** Where the worker in this seat connects. */
  String uri(int seat);

  List<Fault> faults();

  /** Brings back the servers that a fault has left out, so that the next can fail over again. */
  default void restore() {}

  @Override
  void close();
}

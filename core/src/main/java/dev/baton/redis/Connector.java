package dev.baton.redis;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Opens sockets with one Redis client library, already signed in and on the right database. A
 * refused sign-in is an {@link ErrorReply}.
 */
public interface Connector extends AutoCloseable {
  /** The nodes to try first. */
  List<Address> seeds();

  Connection connect(Address node, Duration timeout) throws IOException;

  Subscription subscribe(Address node, Duration timeout) throws IOException;

  /** Frees what this connector made, and nothing that the application gave it. */
  @Override
  void close();

  /** How {@link java.util.ServiceLoader} finds an adapter. */
  interface Provider {
    Connector open(RedisUri uri);
  }
}

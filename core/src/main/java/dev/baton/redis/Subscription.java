package dev.baton.redis;

import java.io.IOException;
import java.util.function.Consumer;

/** One socket that receives published messages. Like a {@link Connection}, it never reconnects. */
public interface Subscription extends AutoCloseable {
  /**
   * Subscribes, and blocks until the socket fails or is closed. The listener does not block, so any
   * thread may call it.
   *
   * @param subscribed runs once Redis has confirmed the subscription
   * @throws ErrorReply if Redis refuses the subscription
   */
  void listen(byte[][] channels, Runnable subscribed, Consumer<byte[]> listener) throws IOException;

  @Override
  void close();
}

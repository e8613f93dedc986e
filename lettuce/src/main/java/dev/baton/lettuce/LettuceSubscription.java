package dev.baton.lettuce;

import dev.baton.redis.Subscription;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One Lettuce pub/sub connection. Messages are passed on from its event loop. */
final class LettuceSubscription implements Subscription {
  private final StatefulRedisPubSubConnection<byte[], byte[]> lettuce;
  private final Duration timeout;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Sockets sockets;

  LettuceSubscription(
      StatefulRedisPubSubConnection<byte[], byte[]> lettuce, Sockets sockets, Duration timeout) {
    this.sockets = sockets;
    sockets.add(lettuce);
    this.lettuce = lettuce;
    this.timeout = timeout;
  }

  @Override
  public void listen(byte[][] channels, Runnable subscribed, Consumer<byte[]> listener)
      throws IOException {
    lettuce.addListener(
        new RedisConnectionStateListener() {
          @Override
          public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
            ended.complete(null);
          }
        });
    lettuce.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(byte[] channel, byte[] message) {
            listener.accept(message);
          }
        });
    Outcomes.await(lettuce.async().subscribe(channels), timeout);
    subscribed.run();
    ended.join();
  }

  @Override
  public void close() {
    sockets.close(lettuce);
    ended.complete(null);
  }
}

package dev.baton.engine.lane;

import dev.baton.redis.Address;
import dev.baton.redis.Connector;
import dev.baton.redis.ErrorReply;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes calls to the node that is importing their slot, one at a time, until the move ends. */
final class Detour implements AutoCloseable {
  private final Connector connector;
  private final Duration timeout;
  private final SideLine<Link> line = new SideLine<>(Link::close);
  private @Nullable Address lastImporter;
  private long restUntilNanos = System.nanoTime();

  Detour(Connector connector, Duration timeout) {
    this.connector = connector;
    this.timeout = timeout;
  }

  /** Throws an error reply if the call did not run, and a plain exception if nobody knows. */
  Object call(Address importer, Call call) throws IOException {
    if (System.nanoTime() - restUntilNanos < 0) {
      throw new ErrorReply("ASK led to " + importer + ", which does not answer");
    }
    if (!importer.equals(lastImporter)) {
      line.hangUp();
      lastImporter = importer;
    }
    try {
      return line.get(() -> Link.open(connector, importer, timeout)).callImporting(call, timeout);
    } catch (ErrorReply error) {
      throw error;
    } catch (IOException e) {
      // Each time-out holds up the heartbeats of the lane's other shards.
      restUntilNanos = System.nanoTime() + 3 * timeout.toNanos();
      line.hangUp();
      throw e;
    }
  }

  @Override
  public void close() {
    line.close();
  }
}

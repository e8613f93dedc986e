package dev.baton.bench.lock;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.bench.harness.Resources;
import dev.baton.testkit.ChildJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.server.ZooKeeperServerMain;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * Curator's InterProcessMutex, on one ZooKeeper server in a process of its own. That is its best
 * case: an ensemble would add a round trip between servers to every write.
 */
final class ZooKeeper implements Contender.Library {
  private final boolean fsync;
  private @Nullable Resources owner;
  private String address = "";

  ZooKeeper(boolean fsync) {
    this.fsync = fsync;
  }

  @Override
  public LockClient connect(URI redis, Resources open) throws Exception {
    if (owner != open) {
      owner = open;
      address = start(open);
    }
    CuratorFramework curator =
        open.add(CuratorFrameworkFactory.newClient(address, new RetryNTimes(3, 100)));
    curator.start();
    if (!curator.blockUntilConnected(30, SECONDS)) {
      throw new IllegalStateException("ZooKeeper did not start");
    }
    return () ->
        name -> {
          InterProcessMutex mutex = new InterProcessMutex(curator, "/locks/" + name);
          return () -> {
            mutex.acquire();
            return mutex::release;
          };
        };
  }

  private String start(Resources open) throws IOException {
    Path data = Files.createTempDirectory("baton-zookeeper-");
    open.onClose(() -> FileSystemUtils.deleteRecursively(data));
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path settings =
        Files.write(
            data.resolve("zoo.cfg"),
            List.of(
                "dataDir=" + data,
                "clientPortAddress=127.0.0.1",
                "clientPort=" + port,
                "admin.enableServer=false",
                "forceSync=" + (fsync ? "yes" : "no")));
    open.add(ChildJvm.start(List.of(), ZooKeeperServerMain.class, settings.toString()));
    return "127.0.0.1:" + port;
  }
}

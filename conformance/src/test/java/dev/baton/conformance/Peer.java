package dev.baton.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.Lease;
import dev.baton.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A Baton in a real process, which a test drives line by line, freezes and kills. */
public final class Peer implements AutoCloseable {
  /** Starting a JVM takes a core, so they start one at a time and leave the tests the other. */
  private static final Object starting = new Object();

  private final ChildJvm jvm;
  private final String greeting;

  public Peer(Adapter adapter, String uri, List<String> jvmOptions) throws InterruptedException {
    List<String> options = new ArrayList<>(jvmOptions);
    Collections.addAll(options, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    synchronized (starting) {
      jvm = ChildJvm.start(options, Main.class, adapter.name(), uri);
      greeting = jvm.readLine(Scenario.LONG);
    }
  }

  /** "connected", or the exception that prevented it. */
  public String greeting() {
    return greeting;
  }

  public ChildJvm jvm() {
    return jvm;
  }

  /** Sends one of the orders of {@link Main#obey}; the answer is its result or its exception. */
  public String ask(String order) throws InterruptedException {
    jvm.send(order);
    return jvm.readLine(Scenario.LONG);
  }

  /** Takes the lock and returns the token. */
  public long acquire() throws InterruptedException {
    return Long.parseLong(ask("acquire"));
  }

  @Override
  public void close() {
    jvm.close();
  }

  static final class Main {
    private final Adapter adapter;
    private final String uri;
    private final Baton baton;
    private CompletableFuture<Lease> request;

    private Main(Adapter adapter, String uri) {
      this.adapter = adapter;
      this.uri = uri;
      baton = connect();
    }

    public static void main(String[] args) throws IOException {
      Main peer;
      try {
        peer = new Main(Adapter.valueOf(args[0]), args[1]);
      } catch (BatonException e) {
        System.out.println(e);
        return;
      }
      System.out.println("connected");
      BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String order = orders.readLine();
          order != null && !order.equals("return");
          order = orders.readLine()) {
        try {
          System.out.println(peer.obey(order));
        } catch (Exception e) {
          System.out.println(e);
        }
      }
    }

    private Object obey(String order) throws Exception {
      return switch (order) {
        case "request" -> request(baton.lock(Scenario.NAME));
        case "request as another client" -> request(connect().lock(Scenario.NAME));
        case "request fairly" -> request(baton.fairLock(Scenario.NAME));
        case "acquire" -> {
          request(baton.lock(Scenario.NAME));
          yield lease().token();
        }
        case "token" -> lease().token();
        case "held?" -> lease().isHeld();
        case "await loss" -> Scenario.resultOf(Scenario.lossOf(lease()));
        case "release" -> {
          lease().close();
          yield "released";
        }
        default -> throw new IllegalArgumentException(order);
      };
    }

    private String request(DistributedLock lock) {
      request = lock.acquireAsync(Scenario.LONG);
      return "requested";
    }

    private Lease lease() throws Exception {
      return Scenario.resultOf(request);
    }

    private Baton connect() {
      return Baton.builder()
          .connector(adapter.connector(uri))
          .namespace(Scenario.NAMESPACE)
          .lease(Scenario.LEASE)
          .skipRecovery()
          .build();
    }
  }
}

package dev.baton.shop.demo;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;

/** Sends requests to the shops in turn, many at a time. */
record Crowd(List<URI> shops) {
  private static final int AT_ONCE = 16;
  private static final int PATIENCE_MILLIS = 30_000;

  /** Returns how many requests were answered with each HTTP status. */
  Map<Integer, Integer> post(int requests, IntFunction<String> path)
      throws InterruptedException, ExecutionException {
    List<Callable<Integer>> calls = new ArrayList<>();
    for (int i = 0; i < requests; i++) {
      URI address = shops.get(i % shops.size()).resolve(path.apply(i));
      calls.add(() -> post(address));
    }
    ExecutorService people = Executors.newFixedThreadPool(AT_ONCE);
    try {
      Map<Integer, Integer> statuses = new TreeMap<>();
      for (Future<Integer> status : people.invokeAll(calls)) {
        statuses.merge(status.get(), 1, Integer::sum);
      }
      return statuses;
    } finally {
      people.shutdownNow();
    }
  }

  private static int post(URI address) throws IOException {
    var request = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    request.setRequestMethod("POST");
    request.setReadTimeout(PATIENCE_MILLIS);
    int status = request.getResponseCode();
    // Closing the body frees the connection for the next request.
    try (var body = status < 400 ? request.getInputStream() : request.getErrorStream()) {
      if (body != null) {
        body.readAllBytes();
      }
    }
    return status;
  }
}

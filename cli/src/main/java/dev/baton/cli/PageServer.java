package dev.baton.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the page and its data. Nothing that it serves changes anything. */
final class PageServer {
  private static final Map<String, String> TYPES =
      Map.of(
          "/index.html",
          "text/html",
          "/page.css",
          "text/css",
          "/page.js",
          "text/javascript",
          "/timeline.js",
          "text/javascript",
          "/view.js",
          "text/javascript");
  private static final Pattern HOST =
      Pattern.compile("(?:\\[(?<ipv6>[\\w:.]+)]|(?<name>[\\w.-]+))(?::\\d+)?");

  private record Response(int status, String type, String body) {
    static Response text(int status, String message) {
      return new Response(status, "text/plain", message + "\n");
    }

    static Response json(Object value) {
      return new Response(200, "application/json", Json.write(value));
    }
  }

  private final Set<String> hosts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final PageData data;

  private PageServer(List<String> hosts, PageData data) {
    this.hosts.addAll(hosts);
    this.hosts.addAll(List.of("localhost", "127.0.0.1", "::1"));
    this.data = data;
  }

  /** Returns the port. */
  static int start(InetSocketAddress address, List<String> hosts, PageData data)
      throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    HttpServer server = HttpServer.create(address, 0);
    server.createContext("/", new PageServer(hosts, data)::serve);
    server.setExecutor(Executors.newFixedThreadPool(16));
    server.start();
    return server.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Response response;
      try {
        response = respond(exchange);
      } catch (IllegalArgumentException e) {
        response = Response.text(400, String.valueOf(e.getMessage()));
      }
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", response.type + "; charset=utf-8");
      headers.set(
          "Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Cache-Control", "no-store");
      headers.set("Allow", "GET, HEAD");
      byte[] body = response.body.getBytes(UTF_8);
      boolean head = exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(response.status, head ? -1 : body.length);
      if (!head) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Response respond(HttpExchange exchange) throws IOException {
    if (!isOurs(exchange)) {
      return Response.text(403, "This page is not served under that name; see --allow-host.");
    } else if (!exchange.getRequestMethod().matches("GET|HEAD")) {
      return Response.text(405, "This page is read-only.");
    }
    String path = exchange.getRequestURI().getPath();
    return switch (path) {
      case "/api/overview" -> Response.json(data.overview(parameter(exchange, "search")));
      case "/api/lock" -> Response.json(data.locksNamed(parameter(exchange, "name")));
      default -> file(path.equals("/") ? "/index.html" : path);
    };
  }

  /** Another site can point a name of its own at this address, and would then read the page. */
  private boolean isOurs(HttpExchange exchange) {
    Matcher header =
        HOST.matcher(requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), ""));
    if (!header.matches()) {
      return false;
    }
    String host = requireNonNullElse(header.group("name"), header.group("ipv6"));
    return hosts.contains(host)
        || host.equals(exchange.getLocalAddress().getAddress().getHostAddress());
  }

  /** Each request has one parameter at most. */
  private static String parameter(HttpExchange exchange, String name) {
    String query = requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    return query.startsWith(name + "=")
        ? URLDecoder.decode(query.substring(name.length() + 1), UTF_8)
        : "";
  }

  private static Response file(String path) throws IOException {
    String type = TYPES.get(path);
    if (type == null) {
      return Response.text(404, "There is no such page.");
    }
    try (InputStream in = requireNonNull(PageServer.class.getResourceAsStream("page" + path))) {
      return new Response(200, type, new String(in.readAllBytes(), UTF_8));
    }
  }
}

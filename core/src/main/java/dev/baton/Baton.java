package dev.baton;

import static java.util.Objects.requireNonNull;

import dev.baton.cache.Cache;
import dev.baton.cache.Codec;
import dev.baton.engine.Inputs;
import dev.baton.engine.Timing;
import dev.baton.engine.inspect.Visitor;
import dev.baton.engine.table.Terms;
import dev.baton.engine.table.Who;
import dev.baton.id.CounterOptions;
import dev.baton.id.DailyFormat;
import dev.baton.id.DailyNumbers;
import dev.baton.id.IdGenerator;
import dev.baton.id.Snowflake;
import dev.baton.id.SnowflakeLayout;
import dev.baton.limit.LimitOptions;
import dev.baton.limit.Rate;
import dev.baton.limit.RateLimiter;
import dev.baton.lock.Bridge;
import dev.baton.lock.DistributedLock;
import dev.baton.lock.DistributedReadWriteLock;
import dev.baton.lock.DistributedSemaphore;
import dev.baton.lock.Election;
import dev.baton.lock.Lease;
import dev.baton.lock.LockOptions;
import dev.baton.lock.Transactions;
import dev.baton.observe.BatonListener;
import dev.baton.observe.Inspector;
import dev.baton.observe.LockInfo;
import dev.baton.observe.Status;
import dev.baton.redis.Connector;
import dev.baton.redis.RedisUri;
import dev.baton.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Distributed locks, unique IDs and rate limits on Redis. It is thread-safe: make one for the
 * application, and close it at shutdown.
 *
 * <pre>{@code
 * Baton baton = Baton.connect("redis://127.0.0.1:6379");
 * try (Lease lease = baton.lock("sku:42").acquire(Duration.ofSeconds(2))) {
 *   stock.sell(42, lease.token());
 * }
 * }</pre>
 *
 * <p>A name is any text of 1 to 1,024 bytes in UTF-8, taken exactly as it is.
 */
public final class Baton implements AutoCloseable {
  /** The lease of a builder that is given none. */
  public static final Duration DEFAULT_LEASE = Duration.ofSeconds(10);

  private final Start start;
  private final AtomicBoolean closed = new AtomicBoolean();

  private Baton(Start start) {
    this.start = start;
  }

  /** Connects with the defaults. See {@link Builder#uri} and {@link Builder#build}. */
  public static Baton connect(String uri) {
    return builder().uri(uri).build();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** An exclusive lock. Processes take turns in arrival order; a process's threads share a turn. */
  public DistributedLock lock(String name) {
    return lock(name, LockOptions.defaults());
  }

  public DistributedLock lock(String name, LockOptions options) {
    return start.make(
        DistributedLock.class, engine -> engine.locks.exclusive(name, false, options));
  }

  /** The same lock as {@link #lock(String)}, with strict arrival order among its fair callers. */
  public DistributedLock fairLock(String name) {
    return fairLock(name, LockOptions.defaults());
  }

  public DistributedLock fairLock(String name, LockOptions options) {
    return start.make(DistributedLock.class, engine -> engine.locks.exclusive(name, true, options));
  }

  /**
   * The exclusive locks of all these names, taken in sorted order and kept all or none. Tokens come
   * from {@link Lease#token(String)}. Duplicates count once, and with no names it is always free.
   */
  public DistributedLock lockAll(Collection<String> names) {
    List<String> copy = new ArrayList<>(requireNonNull(names, "names must not be null"));
    return start.make(DistributedLock.class, engine -> engine.locks.all(copy));
  }

  /** Each kind of lock has its own names: this one has nothing to do with {@code lock(name)}. */
  public DistributedReadWriteLock readWriteLock(String name) {
    return start.make(DistributedReadWriteLock.class, engine -> engine.locks.readWrite(name));
  }

  public DistributedSemaphore semaphore(String name, int permits) {
    return start.make(DistributedSemaphore.class, engine -> engine.locks.semaphore(name, permits));
  }

  /** Enters this process as a candidate. Candidates lead in the order in which they came. */
  public Election election(String name, Election.Listener listener) {
    requireNonNull(listener, "listener must not be null");
    Inputs.name("election name", name);
    return start.election(name, listener);
  }

  /**
   * Runs {@code body} on this thread, unless some process has claimed this scheduled time or a
   * later one. If the run before is still going, it waits for that.
   *
   * @param scheduledFor the time in the schedule, the same in every process; not the time now
   * @return whether it ran here
   */
  public <X extends Exception> boolean runOnce(
      String job, Instant scheduledFor, DistributedLock.Run<X> body)
      throws X, InterruptedException {
    return start.await().jobs.runOnce(job, scheduledFor, body);
  }

  /**
   * The default generator: unique, roughly in time order and below 2^53, with gaps. It does not
   * repeat even if Redis loses everything.
   */
  public IdGenerator sequence(String name) {
    return start.make(IdGenerator.class, engine -> engine.ids.sequence(name));
  }

  /**
   * Counts up from above {@code highestIssued}, such as {@code SELECT max(id)}. That is asked, on a
   * calling thread, at first use and whenever Redis may have forgotten. A name keeps the supplier
   * that it was first given.
   */
  public IdGenerator counter(String name, LongSupplier highestIssued) {
    return counter(name, highestIssued, CounterOptions.defaults());
  }

  public IdGenerator counter(String name, LongSupplier highestIssued, CounterOptions options) {
    return start.make(
        IdGenerator.class, engine -> engine.ids.counter(name, highestIssued, options));
  }

  /** 64-bit Snowflake IDs. A worker number is leased at first use, and kept until close. */
  public Snowflake snowflake(String name) {
    return snowflake(name, SnowflakeLayout.standard());
  }

  public Snowflake snowflake(String name, SnowflakeLayout layout) {
    return start.make(Snowflake.class, engine -> engine.ids.snowflake(name, layout));
  }

  /**
   * Numbers such as {@code 20270101-000123}. {@code highestIssuedOn} gives a day's highest number
   * so far (here 123), or 0. It is asked when a {@link #counter}'s supplier would be, for each day.
   */
  public DailyNumbers daily(String name, ZoneId zone, ToLongFunction<LocalDate> highestIssuedOn) {
    return daily(name, zone, highestIssuedOn, DailyFormat.defaults());
  }

  public DailyNumbers daily(
      String name, ZoneId zone, ToLongFunction<LocalDate> highestIssuedOn, DailyFormat format) {
    return start.make(
        DailyNumbers.class, engine -> engine.ids.daily(name, zone, highestIssuedOn, format));
  }

  /** A limiter with one to eight rates. They may differ from call to call, and apply at once. */
  public RateLimiter limiter(String name, Rate... rates) {
    return limiter(name, LimitOptions.defaults(), rates);
  }

  public RateLimiter limiter(String name, LimitOptions options, Rate... rates) {
    Rate[] copy = requireNonNull(rates, "rates must not be null").clone();
    return start.make(RateLimiter.class, engine -> engine.limits.limiter(name, options, copy));
  }

  /** A cache whose values expire {@code ttl} after they are written: from 1 ms to 366 days. */
  public <V> Cache<V> cache(String name, Codec<V> codec, Duration ttl) {
    @SuppressWarnings("unchecked") // A stand-in has only the raw type.
    Cache<V> cache = start.make(Cache.class, engine -> engine.caches.cache(name, codec, ttl));
    return cache;
  }

  /** Makes locks respect a framework's transactions. The Spring Boot starter calls this. */
  public void respect(Transactions transactions) {
    requireNonNull(transactions, "transactions must not be null");
    start.whenReady(engine -> engine.locks.respect(transactions));
  }

  /** Answers at once, from what this process last heard of Redis. */
  public Status status() {
    if (closed.get()) {
      return new Status(Status.State.UNAVAILABLE, new BatonException("Baton was closed"));
    }
    Engine engine = start.now();
    return engine == null
        ? new Status(Status.State.UNAVAILABLE, start.notYet())
        : engine.shards.status();
  }

  /** Up to {@code limit} of the namespace's locks that are in use, in no order. Not a snapshot. */
  public List<LockInfo> locks(int limit) {
    return start.await().census.locks("*", limit);
  }

  /**
   * After {@link #respect}: throws {@link LeaseLostException} if a lease is lost that this thread
   * has taken and not released. Call it before a commit.
   */
  public void ensureLeasesOfThisThread() {
    Engine engine = start.now();
    if (engine != null) {
      engine.locks.ensureLeasesOfThisThread();
    }
  }

  /**
   * Waits until no other thread is in {@code call}, {@code run} or {@code asLock}: for a shutdown.
   */
  public void awaitScopedHolds(Duration timeout) throws InterruptedException {
    Engine engine = start.now();
    if (engine != null && !timeout.isNegative()) {
      engine.locks.awaitScopedHolds(Inputs.nanos("timeout", timeout));
    }
  }

  /**
   * Fails every waiter, ends every lease as lost, frees the locks and disconnects. It returns
   * within 2 s; what Redis has not heard of by then is free within one lease.
   */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      start.close();
    }
  }

  /** The settings of a Baton. Each is checked as it is set. */
  public static final class Builder {
    private @Nullable RedisUri uri;
    private @Nullable Connector connector;
    private String namespace = "baton";
    private Timing timing = Timing.of(DEFAULT_LEASE);
    private String application = "";
    private boolean showsHost = true;
    private @Nullable Bridge bridge;
    private final List<BatonListener> listeners = new ArrayList<>();
    private int replicas;
    private boolean skipRecovery;

    private Builder() {}

    /**
     * Where Redis is: {@code redis://user:password@host:port/db}, {@code rediss://...} for TLS,
     * {@code redis-sentinel://h1,h2?sentinelMasterId=name}, or plain {@code host:port}. Any one
     * node leads to its Cluster. The adapter on the class path connects; of two, Jedis.
     */
    public Builder uri(String uri) {
      this.uri = RedisUri.parse(uri);
      return this;
    }

    /** Connects through this adapter instead of a URI. Baton closes it, but never its client. */
    public Builder connector(Connector connector) {
      this.connector = requireNonNull(connector, "connector must not be null");
      return this;
    }

    /** The prefix of every key and channel; {@code baton} by default. */
    public Builder namespace(String namespace) {
      Inputs.name("namespace", namespace);
      if (!namespace.matches("[^{}\\p{Cc}\\p{Z}]+")) {
        throw new IllegalArgumentException(
            "namespace must have no braces, spaces or control characters, but was "
                + Words.quoted(namespace));
      }
      this.namespace = namespace;
      return this;
    }

    /**
     * How long the locks of a dead process stay taken, and how long a live one can be out of touch;
     * 10 s by default. Give every client of a namespace the same.
     */
    public Builder lease(Duration lease) {
      this.timing = Timing.of(lease);
      return this;
    }

    /** How others see this process as a holder, beside its pid; the host name by default. */
    public Builder label(String label) {
      Inputs.name("label", label);
      this.application = label;
      this.showsHost = false;
      return this;
    }

    /**
     * For one endpoint that moves to a promoted replica: a heartbeat counts only once it has
     * reached this many replicas. Set it to all of them, and a deposed primary that is still
     * running cannot keep a lock alive. Locks then pause while a replica is away. Sentinel and
     * Cluster need none.
     */
    public Builder replicas(int count) {
      if (count < 0) {
        throw new IllegalArgumentException("replicas must not be negative, but was " + count);
      }
      this.replicas = count;
      return this;
    }

    /**
     * For a rolling migration: every {@code lock}, {@code fairLock} and {@code lockAll} also takes
     * the old library's key, unless its options name another bridge.
     */
    public Builder bridge(Bridge bridge) {
      this.bridge = requireNonNull(bridge, "bridge must not be null");
      return this;
    }

    /** A label made of the application's name and the host name. */
    public Builder application(String name) {
      Inputs.name("name", name);
      this.application = name;
      this.showsHost = true;
      return this;
    }

    /** Adds a listener, for metrics. */
    public Builder listener(BatonListener listener) {
      listeners.add(requireNonNull(listener, "listener must not be null"));
      return this;
    }

    /**
     * Grants at once on a Redis whose history is unknown, instead of waiting one lease. For
     * throwaway servers only: after a restart, a failover or a flush it can give a lock two
     * holders.
     */
    public Builder skipRecovery() {
      this.skipRecovery = true;
      return this;
    }

    /**
     * Connects. In a namespace that is new, or that Redis has just lost, this waits one lease.
     *
     * @throws RedisUnavailableException if Redis cannot be reached
     * @throws BatonException if Redis refuses Baton, or Baton could not be safe on it
     */
    public Baton build() {
      return build(false);
    }

    /**
     * Like {@link #build}, but if Redis is unavailable it returns all the same and keeps trying.
     * Until it has connected, calls throw {@link RedisUnavailableException}. If Baton then finds
     * that it could not be safe on that Redis, it stops trying, and calls throw the reason.
     */
    public Baton buildEvenIfDown() {
      return build(true);
    }

    /**
     * Connects to look, not to take part. Of the settings it uses the address and the namespace.
     *
     * @throws RedisUnavailableException if Redis cannot be reached
     */
    public Inspector inspect() {
      return new Visitor(open(), namespace, timing);
    }

    private Connector open() {
      if ((uri == null) == (connector == null)) {
        throw new IllegalStateException("give the builder either a uri or a connector");
      }
      return uri == null ? requireNonNull(connector) : Start.adapter().open(uri);
    }

    private Baton build(boolean patient) {
      Connector chosen = open();
      Who who = Who.thisProcess(application, showsHost);
      Terms terms = new Terms(namespace, who, Terms.newInbox(namespace), timing, skipRecovery);
      Engine.Settings settings =
          new Engine.Settings(terms, replicas, bridge, List.copyOf(listeners));
      return new Baton(new Start(chosen, () -> new Engine(chosen, settings), patient));
    }
  }
}

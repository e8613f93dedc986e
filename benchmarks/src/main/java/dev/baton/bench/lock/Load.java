package dev.baton.bench.lock;

/** Who asks for which locks, and what they do inside. */
record Load(int clients, int threadsPerClient, Work work) {
  /** What the threads do. */
  enum Work {
    /** All take one name, and count a sale with a GET and a SET. */
    SELL,
    /** All take one name, and do nothing. */
    CONTEND,
    /** Each goes through names of its own, and does nothing. */
    SPREAD
  }

  /** The most operations that can end in two round trips: one for each lock that can be held. */
  int parallelism() {
    return work == Work.SPREAD ? clients * threadsPerClient : 1;
  }
}

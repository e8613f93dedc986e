package dev.baton.engine.store;

/**
 * What a store cannot see of a shared turn, as its process reports it.
 *
 * @param hidden callers who wait, beyond the one that an entry in the store's queue stands for
 * @param token of the caller who holds the lock now, or 0
 * @param ageMicros of that hold
 */
public record WaiterReport(String name, int hidden, long token, long ageMicros) {}

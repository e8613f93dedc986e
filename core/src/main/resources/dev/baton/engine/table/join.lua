-- A client starts a session. If the table's history is unknown, that starts a new one.

local knewLastSession = 0 -- whether this very table had the client's last session

if verb == 'j' then
  local lease, timeToLive, longestKnown, stampKnown, epochKnown, validUntil, shardsWanted,
    isSettled, skipRecovery, oldestFormat, newestFormat, detailsAt =
    unpacked('>ddddddBBBBB', ARGV[3])

  -- Until its first recovery is over, a table gives way to a client that knows the former count.
  if isSettled == 1 and shardsSettled == 1 and shards ~= shardsWanted then
    return redis.error_reply('BATON the namespace was made anew with another number of shards;'
      .. ' restart this client')
  elseif isSettled == 1 or shards == 0 then
    shards, shardsSettled = shardsWanted, isSettled
  end

  local newCause = not values.format and 0 or values.format == '1' and 3 or sameServer and 2 or 1
  -- Neither an expiry nor a recovery ends while a client still relies on its holds. So a table that
  -- has let such a client go is an old copy, or its recovery was too short.
  if validUntil > now and skipRecovery == 0 and (recoveryStart == 0 or epoch <= epochKnown) then
    sameServer, sameHistory = false, false
  end

  knewLastSession = myRecord() and 1 or 0

  -- A replica that has gone may have been the primary while nobody was here.
  if sameHistory and (now > nextExpiry or replicas < mostReplicas) and expireSessions() == 0
    and replicas < mostReplicas then
    sameHistory, knewLastSession = false, 0
  end

  lastStamp = math.max(lastStamp, stampKnown)
  if not sameHistory then
    -- Whoever held a lock in the other history either comes back to claim it or gives up. Clients
    -- of format 1 cannot come back, so nothing spares the wait for them but their having left.
    local formerClients = values.format == '1' and get('clients') ~= ''
    local allHaveLeft = values.format == '1' and not formerClients and sameServer
      and recoveryStart == 0
    recoveryStart = (allHaveLeft or skipRecovery == 1 and not formerClients) and 0 or NEVER
    longestLease = recoveryStart > 0 and longestLease or 0
    epoch, shortestLease, nextExpiry, mostReplicas = newStamp(), NEVER, NEVER, replicas
    cause = newCause
    if values.format then
      scheduleSweep()
    end
    put('clients', '')
    put('format', FORMAT)
    -- Idle clients come back at once, in time even for a recovery shorter than their heartbeat.
    -- If they cannot be told, the recovery outlasts the longest time between heartbeats.
    if type(redis.pcall('PUBLISH', string.match(KEY, '^[^{]*') .. 'all', KEY)) == 'table'
      and recoveryStart > 0 then
      longestLease = math.max(longestLease, 3.6e6)
    end
  end

  longestLease = math.max(longestLease, lease, recoveryStart > 0 and longestKnown or 0)
  shortestLease = math.min(shortestLease, lease)
  nextExpiry = math.min(nextExpiry, now + timeToLive)

  -- This gives the others a reading from after the join, so they need not wait for their next.
  local others = get('clients')
  for at = 1, math.min(#others, 8 * 128), 8 do
    publish(sub(others, at, at + 7), pack(NOTIFICATION, 't', NO_REQUEST, now))
  end

  me, lastAnswered, sameHistory = pack('>d', newStamp()), 0, true
  put('clients', others .. me)
  put('c' .. me,
    pack(SESSION, now, 0, 0, now, 0, timeToLive, lease, oldestFormat, newestFormat, myChannel))
  put('n' .. me, ARGV[2])
  put('p' .. me, sub(ARGV[3], detailsAt))
end


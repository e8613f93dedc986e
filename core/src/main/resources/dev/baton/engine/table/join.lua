-- A client becomes a member. If the table's history is unknown, that starts a new one.

local wasMember = 0 -- whether the table is the very one in which the client had its last identity

if verb == 'j' then
  local lease, timeToLive, longestKnown, stampKnown, epochKnown, trustedUntil, shardsWanted,
    isSettled, skipRecovery, oldestFormat, newestFormat, detailsAt =
    unpacked('>ddddddBBBBB', ARGV[3])

  -- Until its first recovery is over, a table gives way to a client that knows the former count.
  if isSettled == 1 and shardsSettled == 1 and shards ~= shardsWanted then
    return redis.error_reply('BATON the namespace was made anew with another number of shards;'
      .. ' restart this client')
  elseif isSettled == 1 or shards == 0 then
    shards, shardsSettled = shardsWanted, isSettled
  end

  -- Neither an expiry nor a recovery ends while a client still trusts its holds. So a table that
  -- has let such a client go is an old copy, or its recovery was too short.
  if trustedUntil > now and skipRecovery == 0 and (recoveryStart == 0 or epoch <= epochKnown) then
    sameServer, sameHistory = false, false
  end

  wasMember = myRecord() and 1 or 0

  -- A replica that has gone may have been the primary while nobody was here.
  if sameHistory and (now > nextRollCall or replicas < mostReplicas) and rollCall() == 0
    and replicas < mostReplicas then
    sameHistory, wasMember = false, 0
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
    epoch, shortestLease, nextRollCall, mostReplicas = newStamp(), NEVER, NEVER, replicas
    if values.format then
      mourn()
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
  nextRollCall = math.min(nextRollCall, now + timeToLive)

  -- This gives the others a reading from after the join, so they need not wait for their next.
  local others = get('clients')
  for at = 1, math.min(#others, 8 * 128), 8 do
    publish(sub(others, at, at + 7), pack(NOTICE, 't', NO_REQUEST, now))
  end

  me, lastAnswered, sameHistory = pack('>d', newStamp()), 0, true
  put('clients', others .. me)
  put('c' .. me,
    pack(MEMBER, now, 0, 0, now, 0, timeToLive, lease, oldestFormat, newestFormat, myInbox))
  put('n' .. me, ARGV[2])
  put('p' .. me, sub(ARGV[3], detailsAt))
end


-- One queue serves every kind of lock: a request is admitted when it is first in line and its
-- weight fits the capacity. Waiters form a linked list with a field each, so a hand-off costs the
-- same however many wait.

local WAITER = '>c16c16I4d' -- ticket before, ticket after, weight, limit; the lock's field

local stepsLeft = 100 -- along queues, beyond one for each operation, so that no run is long

-- Makes two tickets neighbours in the queue. Either may be NOBODY.
local function link(before, after)
  if before == NOBODY then
    first = after
  else
    local value = get('w' .. before)
    put('w' .. before, sub(value, 1, 16) .. after .. sub(value, 33))
  end
  if after == NOBODY then
    last = before
  else
    put('w' .. after, before .. sub(get('w' .. after), 17))
  end
end

local function removeWaiter(ticket)
  local value = waiting > 0 and get('w' .. ticket)
  if value then
    link(sub(value, 1, 16), sub(value, 17, 32))
    put('w' .. ticket, false)
    waiting = waiting - 1
  end
end

-- Grants to the waiters at the front for as long as they fit, and passes over the dead. If it runs
-- out of steps, it has a waiter ask again, and returns true.
local function advance(mayPrune)
  local steps = 0
  while waiting > 0 do
    local session, request = unpacked('c8c8', first)
    local _, _, weight, limit = unpacked(WAITER, get('w' .. first))
    local isAlive = isLive(session)
    if isAlive and mayPrune and not fits(weight) then
      pruneHolders()
    end
    if isAlive and (not fits(weight) or recoveryStart > 0) then
      return false
    elseif steps > 0 and stepsLeft == 0 then
      if isAlive then
        notify(session, pack(NOTIFICATION, 'n', request, 0))
      else
        round = round + 1
      end
      return true
    end
    steps, stepsLeft = steps + 1, stepsLeft - math.min(steps, 1)
    if isAlive then
      local stamp = addHolder(session, request, weight, newStamp(), limit)
      notify(session, pack(NOTIFICATION, 'g', request, stamp))
    end
    removeWaiter(first)
  end
  return false
end

-- Returns the stamp if the request holds the lock now, and else whether the queue is still moving.
-- Asking twice changes nothing. A session may pass the queue if `downgraded` is a request of its
-- own that holds the lock: so a writer becomes a reader.
local function acquire(request, weight, limit, mayWait, downgraded)
  local ticket, isMoving = me .. request, false
  if used > 0 or waiting > 0 then
    if not fits(weight) then
      pruneHolders()
    end
    isMoving = advance(true)
    local holder = findHolder(me, request)
    if holder then
      return (unpacked('>d', holder, 13))
    elseif downgraded > 0
      and findHolder(me, pack('>I4I4', downgraded / 2 ^ 32, downgraded % 2 ^ 32)) then
      removeWaiter(ticket)
      return addHolder(me, request, weight, newStamp(), limit)
    end
  end
  if waiting == 0 and fits(weight) and recoveryStart == 0 then
    return addHolder(me, request, weight, newStamp(), limit)
  end
  if mayWait and not (waiting > 0 and get('w' .. ticket)) then
    put('w' .. ticket, pack(WAITER, last, NOBODY, weight, limit) .. field)
    link(last, ticket)
    last, waiting = ticket, waiting + 1
  end
  return nil, isMoving
end

-- Whether the request may take part with this capacity. A lock that nobody uses takes any.
local function capacityMatches(request, wanted)
  if capacity ~= wanted and capacity > 0 then
    pruneHolders()
    advance(true)
  end
  capacity = used + waiting == 0 and wanted or capacity
  return capacity == wanted or findHolder(me, request) or waiting > 0 and get('w' .. me .. request)
end

-- Waiters ask again whenever a holder may have died, so a release need not look for those.
local function drop(request)
  if not removeHolder(me, request) then
    removeWaiter(me .. request)
  end
  advance(false)
end

-- Tells other sessions' holders that they have lost the lock, until that would free this weight.
-- Their entries stay until they have heard.
local function displace(weight)
  for at = 1, #shares, SHARE_SIZE do
    local session, _, request = unpacked('>c8I4c8', shares, at)
    while session ~= me and request ~= NO_REQUEST and weight > 0 and stepsLeft > 0 do
      local _, itsWeight, _, _, _, older = unpacked(HOLDER, (findHolder(session, request)))
      notify(session, pack(NOTIFICATION, 'f', request, 0))
      request, weight, stepsLeft = older, weight - itsWeight, stepsLeft - 1
    end
  end
  return weight <= 0
end

-- Takes back a hold from before a recovery, and returns whether it stands. Of two sessions whose
-- claims do not fit together, the one with the higher stamp stays. For a hold that the table has,
-- it only starts the limit afresh.
local function reclaim(request, weight, stamp, limit, itsCapacity)
  local holder, newer = findHolder(me, request)
  if holder then
    replaceHolder(me, sub(holder, 1, 20) .. pack('>dd', now, limit) .. sub(holder, 37), newer)
    noteLimit(now, limit)
    return true
  elseif recoveryStart == 0 then
    return false
  end
  lastStamp = math.max(lastStamp, stamp)
  if capacity ~= itsCapacity or not fits(weight) then
    pruneHolders()
    local latest, latestRival = 0, 0
    for at = 1, #shares, SHARE_SIZE do
      local session, itsStamp = unpacked('>c8xxxxxxxxxxxxxxxxd', shares, at)
      latest = math.max(latest, itsStamp)
      latestRival = session ~= me and math.max(latestRival, itsStamp) or latestRival
    end
    capacity = stamp > latest and itsCapacity or capacity -- Any holder knows better than waiters.
    local rivalsWeight = used - select(2, shareOf(me))
    local excess = math.min(used + weight - capacity, rivalsWeight)
    if excess > 0 and (latestRival > stamp or not displace(excess)) then
      return false
    end
  end
  addHolder(me, request, weight, stamp, limit)
  return true
end


-- One queue serves every kind of lock: a request is admitted when it is first in line and its
-- weight fits the capacity. Holders lie in the lock's own field, and waiters form a linked list
-- with a field each, so a hand-off costs the same however many wait.
-- A ticket is a member's identity followed by its request number.

local WAITER = '>c16c16I4d' -- ticket before, ticket after, weight, longest hold; the lock's field
local LOCK_KINDS = 'xrsejli' -- the letters with which a lock's field can start
local NOBODY = '\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0'

-- The lock that is open. The functions below work on it.
local field, capacity, used, waiting, first, last, holders

local function open(lockField)
  local value = get(lockField)
  field, first, last = lockField, NOBODY, NOBODY
  if not value then
    capacity, used, waiting, holders = 0, 0, 0, ''
    return
  end
  capacity, used, waiting = unpacked(LOCK, value)
  if waiting > 0 then
    first, last, holders = sub(value, 13, 28), sub(value, 29, 44), sub(value, 45)
  else
    holders = sub(value, 13)
  end
end

local function save()
  if waiting > 0 then
    put(field, pack(LOCK, capacity, used, waiting) .. first .. last .. holders)
  else
    put(field, used > 0 and pack(LOCK, capacity, used, 0) .. holders)
  end
end

-- A request from before a semaphore was cut may outweigh it. It enters alone.
local function fits(weight)
  return used + weight <= capacity or used == 0
end

local function findHolder(ticket)
  local at = 0
  repeat
    at = string.find(holders, ticket, at + 1, true)
  until not at or at % HOLDER_SIZE == 1
  return at
end

local function addHolder(ticket, weight, stamp, longestHold)
  holders = holders .. pack(HOLDER, ticket, weight, stamp, stamp + longestHold)
  used = used + weight
  return stamp
end

local function removeHolder(at)
  used = used - unpacked('>I4', holders, at + 16)
  holders = used == 0 and '' or sub(holders, 1, at - 1) .. sub(holders, at + HOLDER_SIZE)
end

-- Removes holders that are gone, and returns when the first of the others expires.
local function pruneHolders()
  local soonest, kept, from = NEVER, {}, 1
  for at = 1, #holders, HOLDER_SIZE do
    local ticket, weight, _, expiry = unpacked(HOLDER, holders, at)
    if expiry < horizon or not get('c' .. sub(ticket, 1, 8)) then
      kept[#kept + 1], from, used = sub(holders, from, at - 1), at + HOLDER_SIZE, used - weight
    elseif expiry < soonest then
      soonest = expiry
    end
  end
  if from > 1 then
    holders = table.concat(kept) .. sub(holders, from)
  end
  return soonest
end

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

-- Grants to the waiters at the front for as long as they fit, and passes over the dead.
local function advance()
  while waiting > 0 do
    local ticket, member = first, sub(first, 1, 8)
    if get('c' .. member) then
      local _, _, weight, longestHold = unpacked(WAITER, get('w' .. ticket))
      if not fits(weight) then
        nextAlarm = math.min(nextAlarm, pruneHolders())
      end
      if not fits(weight) or recoveryStart > 0 then
        return
      end
      local stamp = addHolder(ticket, weight, newStamp(), longestHold)
      mail(member, pack(NOTICE, 'g', sub(ticket, 9), stamp))
    end
    removeWaiter(ticket)
  end
end

-- Returns the stamp if the ticket holds the lock now. Asking twice changes nothing. A member may
-- pass the queue `beside` a request of its own that holds the lock: so a writer becomes a reader.
local function acquire(ticket, weight, longestHold, mayWait, beside)
  if used > 0 or waiting > 0 then
    if not fits(weight) then
      pruneHolders()
    end
    advance()
    local at = findHolder(ticket)
    if at then
      return (unpacked('>d', holders, at + 20))
    elseif beside > 0 and findHolder(me .. pack('>I4I4', beside / 2 ^ 32, beside % 2 ^ 32)) then
      removeWaiter(ticket)
      return addHolder(ticket, weight, newStamp(), longestHold)
    end
  end
  if waiting == 0 and fits(weight) and recoveryStart == 0 then
    return addHolder(ticket, weight, newStamp(), longestHold)
  end
  if mayWait and not (waiting > 0 and get('w' .. ticket)) then
    put('w' .. ticket, pack(WAITER, last, NOBODY, weight, longestHold) .. field)
    link(last, ticket)
    last, waiting = ticket, waiting + 1
    if waiting == 1 then
      advance() -- sets the alarm
    end
  end
end

-- Whether the ticket may take part with this capacity. A lock that nobody uses takes any.
local function agrees(ticket, wanted)
  if capacity ~= wanted and capacity > 0 then
    pruneHolders()
    advance()
  end
  capacity = used + waiting == 0 and wanted or capacity
  return capacity == wanted or findHolder(ticket) or waiting > 0 and get('w' .. ticket)
end

local function drop(ticket)
  local at = findHolder(ticket)
  if at then
    removeHolder(at)
  else
    removeWaiter(ticket)
  end
  advance()
end

-- Takes back a hold from before a recovery, and returns whether it stands. Of two members whose
-- claims do not fit together, the one with the higher stamp stays.
local function reclaim(ticket, weight, stamp, longestHold, itsCapacity)
  if findHolder(ticket) then
    return true
  elseif recoveryStart == 0 then
    return false
  end
  lastStamp = math.max(lastStamp, stamp)
  if capacity ~= itsCapacity or not fits(weight) then
    pruneHolders()
  end
  if capacity ~= itsCapacity then -- The latest holder knows best, and any knows better than waiters.
    local latest = 0
    for at = 21, #holders, HOLDER_SIZE do
      latest = math.max(latest, (unpacked('>d', holders, at)))
    end
    capacity = stamp > latest and itsCapacity or capacity
  end
  for at = fits(weight) and 0 or #holders - HOLDER_SIZE + 1, 1, -HOLDER_SIZE do
    local rival, _, rivalStamp = unpacked(HOLDER, holders, at)
    if not fits(weight) and sub(rival, 1, 8) ~= me then
      if rivalStamp > stamp then
        return false
      end
      removeHolder(at)
      mail(sub(rival, 1, 8), pack(NOTICE, 'f', sub(rival, 9), 0))
    end
  end
  addHolder(ticket, weight, stamp, longestHold)
  return true
end


-- A lock's record, and its holders. The record has one share for each session that holds the lock,
-- with that session's newest holder in it. The session's older holders have a field each, in a
-- linked list. So a holder costs the same however many there are, and a dead session's go at once.
-- A ticket is a session's id followed by its request number.

local LOCK = '>dI4I4I4' -- epoch, capacity, weight held, waiters; if any, first and last; shares
local LOCK_KINDS = 'xrsejli' -- the letters with which a lock's field can start
local SHARE, SHARE_SIZE = '>c8I4', 56 -- session, the weight of all its holders; then a HOLDER
local HOLDER = '>c8I4dddc8' -- request, weight, stamp, start of its limit, limit, the older request
local NOBODY = NO_REQUEST .. NO_REQUEST

-- The lock that is open. The functions below, and those of queue.lua, work on it.
local field, capacity, used, waiting, first, last, shares
local asked -- when its holder was asked whether it still holds; or 0, or CONFIRMED
local soonestLimit = {} -- field -> when a holder's limit runs out, as far as this run has looked
local pruned = {} -- field -> true

local function open(lockField)
  local value = get(lockField)
  field, capacity, used, waiting, first, last, shares = lockField, 0, 0, 0, NOBODY, NOBODY, ''
  asked = 0
  if value and unpacked('>d', value) == epoch then
    capacity, used, waiting = unpacked('>I4I4I4', value, 9)
    if waiting > 0 then
      first, last = sub(value, 21, 36), sub(value, 37, 52)
    end
    shares = sub(value, waiting > 0 and 53 or 21)
    if #shares % SHARE_SIZE > 0 then
      shares, asked = sub(shares, 1, -9), unpacked('>d', shares, #shares - 7)
    end
  end
end

local function save()
  local value = waiting + used > 0 and pack(LOCK, epoch, capacity, used, waiting)
    .. (waiting > 0 and first .. last or '') .. shares
    .. (asked ~= 0 and used > 0 and pack('>d', asked) or '')
  if value ~= values[field] then
    put(field, value)
  end
  if waiting > 0 then
    nextLimit = math.min(nextLimit, soonestLimit[field] or NEVER)
  end
end

-- A request from before a semaphore was cut may outweigh it. It enters alone.
local function fits(weight)
  return used + weight <= capacity or used == 0
end

local function noteLimit(start, limit)
  soonestLimit[field] = math.min(soonestLimit[field] or NEVER, start + limit)
end

-- Returns the session's newest holder, the weight of all of them, and where its share lies.
local function shareOf(session)
  local at = 0
  repeat
    at = string.find(shares, session, at + 1, true)
  until not at or at % SHARE_SIZE == 1
  if not at then
    return nil, 0, #shares + 1
  end
  return sub(shares, at + 12, at + SHARE_SIZE - 1), (unpacked('>I4', shares, at + 8)), at
end

-- Gives the session's share this newest holder, or removes it, and adds to its weight.
local function changeShare(session, newest, addedWeight)
  local _, total, at = shareOf(session)
  used = used + addedWeight
  shares = sub(shares, 1, at - 1) .. (newest and pack(SHARE, session, total + addedWeight) .. newest
    or '') .. sub(shares, at + SHARE_SIZE)
end

-- Returns the holder with this request, and the request of the next newer one if there is one.
local function findHolder(session, request)
  local newest = shareOf(session)
  if newest and sub(newest, 1, 8) == request then
    return newest
  end
  local value = newest and sub(newest, 37) ~= NO_REQUEST and get('h' .. session .. request)
  if value then
    return sub(value, 9), sub(value, 1, 8)
  end
end

-- Rewrites a holder that findHolder() has returned.
local function replaceHolder(session, holder, newer)
  if newer then
    put('h' .. session .. sub(holder, 1, 8), newer .. holder)
  else
    changeShare(session, holder, 0)
  end
end

local function addHolder(session, request, weight, stamp, limit)
  local newest = shareOf(session)
  if newest then
    replaceHolder(session, newest, request)
  end
  local older = newest and sub(newest, 1, 8) or NO_REQUEST
  changeShare(session, pack(HOLDER, request, weight, stamp, now, limit, older), weight)
  noteLimit(now, limit)
  asked = 0
  return stamp
end

-- Returns whether there was such a holder.
local function removeHolder(session, request)
  local holder, newer = findHolder(session, request)
  if not holder then
    return false
  end
  local _, weight, _, _, _, older = unpacked(HOLDER, holder)
  local olderHolder = older ~= NO_REQUEST and findHolder(session, older)
  if newer then
    local newerHolder, newerStill = findHolder(session, newer)
    replaceHolder(session, sub(newerHolder, 1, 36) .. older, newerStill)
    if olderHolder then
      replaceHolder(session, olderHolder, newer)
    end
    put('h' .. session .. request, false)
    changeShare(session, (shareOf(session)), -weight)
  else
    if olderHolder then
      put('h' .. session .. older, false)
    end
    changeShare(session, olderHolder, -weight)
  end
  return true
end

-- Removes the shares of sessions that are gone, and holders past their limit. Once a run will do.
local function pruneHolders()
  if pruned[field] then
    return
  end
  local kept, overdue = {}, {}
  for at = 1, #shares, SHARE_SIZE do
    local session, total, request, start, limit = unpacked('>c8I4c8xxxxxxxxxxxxdd', shares, at)
    local record = isLive(session)
    if not record then
      used = used - total -- The sweep removes its older holders' fields.
    else
      kept[#kept + 1] = sub(shares, at, at + SHARE_SIZE - 1)
      if limit < NEVER and hasPassed(start, limit, (unpacked('>d', record, 25))) then
        overdue[session] = request
      else
        noteLimit(start, limit)
      end
    end
  end
  shares, pruned[field] = table.concat(kept), true
  for session, request in pairs(overdue) do
    removeHolder(session, request)
    if shareOf(session) then -- Its next older holder may be past its limit too: look again soon.
      noteLimit(now, 0)
    end
  end
end


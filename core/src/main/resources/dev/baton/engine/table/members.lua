-- Members are the clients of this table. A lock entry has no deadline of its own: it counts for
-- as long as its member does. An identity is a stamp, and is never given out again.

-- renewed, highest batch, mail read, since when it would have noticed a step of the clock, whether
-- it may have entries; then what never changes: time to live, lease, the oldest and newest format
-- that it speaks, inbox channel; then the unread mail
local MEMBER, MEMBER_SIZE = '>ddddBddBBs', 52
local NOTICE = '>c1c8d' -- kind, request, a number
local NO_REQUEST = '\0\0\0\0\0\0\0\0'

local function isMember(member)
  return unpacked('>d', member) >= epoch and get('c' .. member)
end

local function publish(member, notices)
  local inbox = unpacked('s', get('c' .. member), MEMBER_SIZE)
  -- Nobody has yet checked the server of a script that cannot read INFO, so it only prompts.
  notices = readByClient and pack(NOTICE, 'p', NO_REQUEST, 0) or notices
  redis.pcall('PUBLISH', inbox, inbox .. member .. notices) -- it may be denied
end

local outbox = {} -- member -> new notices

local function mail(member, notice)
  local notices = outbox[member] or {}
  outbox[member], notices[#notices + 1] = notices, notice
end

-- Commits. Mail stays until its reader confirms it. The published copy only gets there sooner.
local function commitWithMail()
  for member, notices in pairs(outbox) do
    outbox[member] = get('c' .. member) and table.concat(notices) or nil
    if outbox[member] then
      put('c' .. member, get('c' .. member) .. outbox[member])
    end
  end
  commit()
  for member, notices in pairs(outbox) do
    if member ~= me then
      publish(member, notices)
    end
  end
end

-- Members have gone and may have left entries: wake their waiters, and sweep the whole table.
local function mourn()
  round, sweeps = round + 1, math.min(sweeps + 1, 2)
end

-- Removes the member that is leaving, and up to 128 whose lease is over. That takes proof only if
-- they may have entries. Returns how many members are not due.
local function rollCall(leaving)
  local before, after, live, gone, leftEntries, longest = get('clients') or '', {}, {}, 0, false, 0
  nextRollCall, shortestLease = NEVER, NEVER
  for at = 1, #before, 8 do
    local member = sub(before, at, at + 7)
    local renewed, _, _, watchedFrom, mayHaveEntries, timeToLive, lease =
      unpacked(MEMBER, get('c' .. member))
    local isDue = now > renewed + timeToLive
    if member == leaving
      or isDue and gone < 128
        and (mayHaveEntries == 0 or hasPassed(renewed, timeToLive, watchedFrom)) then
      gone, leftEntries = gone + 1, leftEntries or mayHaveEntries == 1
      put('c' .. member, false)
      put('n' .. member, false)
      put('p' .. member, false)
      put('v' .. member, false)
    else
      after[#after + 1] = member
      live[#live + 1] = not isDue and member or nil
      nextRollCall = math.min(nextRollCall, renewed + timeToLive)
      longest, shortestLease = math.max(longest, lease), math.min(shortestLease, lease)
    end
  end
  if recoveryStart == 0 then
    longestLease = longest
  end
  put('clients', table.concat(after))
  if leftEntries then
    mourn()
  end
  -- The oldest members have the best readings, and may be able to prove what the sender cannot.
  for i = 1, now > nextRollCall and math.min(#live, 3) or 0 do
    if live[i] ~= me then
      publish(live[i], pack(NOTICE, 'p', NO_REQUEST, 0))
    end
  end
  return #live
end

-- The sender's own record, unless the table has lost it or a batch that the sender saw it answer.
local function myRecord()
  local value = sameHistory and isMember(me)
  if value then
    local renewed, highest, read, watchedFrom, _, _, _, _, _, inbox = unpacked(MEMBER, value)
    return inbox == myInbox and highest >= lastAnswered and value, highest, read,
      renewed < lastStep and now or watchedFrom
  end
end


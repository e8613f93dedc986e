-- Members are the clients of this table. A lock entry has no deadline of its own: it counts for
-- as long as its member does. An identity is a stamp, and is never given out again.

-- renewed, highest batch, mail read; then what never changes: time to live, joined, lease, the
-- oldest and newest format that it speaks, inbox channel; then the unread mail
local MEMBER, MEMBER_SIZE = '>ddddddBBs', 51
local NOTICE = '>c1c8d' -- kind, request, a number
local NO_REQUEST = '\0\0\0\0\0\0\0\0'

local function isMember(member)
  return unpacked('>d', member) >= epoch and get('c' .. member)
end

local function publish(member, notices)
  local _, _, _, _, _, _, _, _, inbox = unpacked(MEMBER, get('c' .. member))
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

-- Removes up to 128 members for which isGone(identity, renewed, time to live, joined) holds, and
-- returns whether there were any.
local function rollCall(isGone)
  local before, after, gone, longest = get('clients') or '', {}, 0, 0
  nextRollCall, shortestLease = NEVER, NEVER
  for at = 1, #before, 8 do
    local member = sub(before, at, at + 7)
    local renewed, _, _, timeToLive, joined, lease = unpacked(MEMBER, get('c' .. member))
    if gone < 128 and isGone(member, renewed, timeToLive, joined) then
      gone = gone + 1
      put('c' .. member, false)
      put('n' .. member, false)
      put('p' .. member, false)
      put('v' .. member, false)
    else
      after[#after + 1] = member
      nextRollCall = math.min(nextRollCall, renewed + timeToLive)
      longest, shortestLease = math.max(longest, lease), math.min(shortestLease, lease)
    end
  end
  if recoveryStart == 0 then
    longestLease = longest
  end
  put('clients', table.concat(after))
  return gone > 0
end

-- Members have gone and may have left entries: wake their waiters, and sweep the whole table.
local function mourn()
  round, sweeps = round + 1, math.min(sweeps + 1, 2)
end

-- The sender's own record, unless the table has lost it or a batch that the sender saw it answer.
local function myRecord()
  local value = sameHistory and isMember(me)
  if value then
    local _, highest, read, _, _, _, _, _, inbox = unpacked(MEMBER, value)
    return inbox == myInbox and highest >= lastAnswered and value, highest, read
  end
end


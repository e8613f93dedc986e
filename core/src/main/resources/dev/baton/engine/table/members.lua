-- Members are the clients of this table. A lock entry has no deadline of its own: it counts for
-- as long as its member's field exists. An identity is a stamp, and is never given out again.

-- deadline, highest batch, lease, time to live, mail read, inbox channel; then the unread mail
local MEMBER = '>ddddds'
local NOTICE = '>c1c8d' -- kind, request, a number

local messages = {} -- member -> notices to publish

-- Mail stays until its reader confirms it. The published copy only gets there sooner.
local function mail(member, notice)
  put('c' .. member, get('c' .. member) .. notice)
  if member ~= me then
    messages[member] = (messages[member] or member) .. notice
  end
end

local function publish()
  for member, message in pairs(messages) do
    local _, _, _, _, _, inbox = unpacked(MEMBER, values['c' .. member])
    redis.pcall('PUBLISH', inbox, inbox .. message) -- it may be denied
  end
end

-- Removes the members for which isGone(identity, deadline) holds, and returns whether any were.
local function rollCall(isGone)
  local before, after = get('clients') or '', {}
  local longest = 0
  nextRollCall = NEVER
  for at = 1, #before, 8 do
    local member = sub(before, at, at + 7)
    local deadline, _, lease = unpacked(MEMBER, get('c' .. member))
    if isGone(member, deadline) then
      put('c' .. member, false)
      put('n' .. member, false)
      put('p' .. member, false)
      put('v' .. member, false)
    else
      after[#after + 1] = member
      nextRollCall, longest = math.min(nextRollCall, deadline), math.max(longest, lease)
    end
  end
  if recoveryStart == 0 then
    longestLease = longest
  end
  put('clients', table.concat(after))
  return #after * 8 < #before
end

-- Members have gone and may have left entries: wake their waiters, and sweep the whole table.
local function mourn()
  round, sweeps = round + 1, math.min(sweeps + 1, 2)
end


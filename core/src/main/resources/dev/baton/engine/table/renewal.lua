-- What every batch begins and ends with: its member joins or is renewed, the table's clock
-- advances, and after the operations, everything is written and answered.

local OPERATION = '>c1c8I4I4dd' -- kind, request, capacity, weight, longest hold, stamp or beside
local REPLY = '>c1c8dddddBB'

if verb == 'j' then
  local lease, timeToLive, longestKnown, stampKnown, shardsWanted, isSettled, skipRecovery =
    unpacked('>ddddBBB', ARGV[3])
  if isSettled == 1 and shards > 0 and shards ~= shardsWanted then
    return redis.error_reply('BATON the namespace was made anew with another number of shards;'
      .. ' restart this client')
  end
  if not sameHistory then
    -- Whoever held a lock in the other history either comes back to claim it or gives up.
    recoveryStart = skipRecovery == 1 and 0 or NEVER
    if rollCall(function() return true end) then
      mourn()
    end
    put('format', '1')
  end
  shards = shards > 0 and shards or shardsWanted
  lastStamp = math.max(lastStamp, stampKnown)
  longestLease = math.max(longestLease, lease, recoveryStart > 0 and longestKnown or 0)
  nextRollCall = math.min(nextRollCall, now + timeToLive)
  me = pack('>d', newStamp())
  epoch = sameHistory and epoch or lastStamp
  put('clients', (get('clients') or '') .. me)
  put('c' .. me, pack(MEMBER, now + timeToLive, 0, lease, timeToLive, 0, myInbox))
  put('n' .. me, ARGV[2])
  put('p' .. me, sub(ARGV[3], 36))
end

do -- Renews this member, and throws away the mail that it has read.
  local value = (sameHistory or verb == 'j') and values['c' .. me]
  if not value then
    return 'u'
  end
  local deadline, highest, lease, timeToLive, read, inbox, mailAt = unpacked(MEMBER, value)
  if deadline < now or inbox ~= myInbox then
    return 'u'
  elseif verb == 'p' then
    saveHeader()
    commit()
    return 'k'
  elseif batchNumber <= highest then
    return 's'
  end
  put('c' .. me, pack(MEMBER, now + timeToLive, batchNumber, lease, timeToLive, mailRead, inbox)
    .. sub(value, mailAt + mailRead - read))
end

if recoveryStart == NEVER and horizon > 0 then
  recoveryStart = now
elseif recoveryStart > 0 and horizon >= recoveryStart + longestLease then
  recoveryStart, round = 0, round + 1
end
if horizon > nextRollCall and rollCall(function(_, deadline) return deadline < horizon end) then
  mourn()
end
if horizon > nextAlarm then
  nextAlarm, round = NEVER, round + 1
end

local mustSweep = sweeps > 0 and isBeat == 1
local answers, answered = {}, 0

local function unreadMail()
  return sub(values['c' .. me], 42 + #myInbox)
end

local function finish(myMail)
  saveHeader()
  commit()
  publish()
  if wantsEcho == 1 then
    redis.pcall('PUBLISH', myInbox, '')
  end
  local recoveryLeft = 0
  if recoveryStart > 0 then
    recoveryLeft = math.max(1, math.min(recoveryStart, now) + longestLease - now)
  end
  return pack(REPLY, 'k', me, now, round, longestLease, recoveryLeft, mailRead + #myMail, shards,
    sweeps) .. myMail .. table.concat(answers)
end


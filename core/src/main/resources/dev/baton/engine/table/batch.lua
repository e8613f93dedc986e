-- Runs one member's batch. Every batch is also its heartbeat.
--
-- KEYS[1]  the table
-- ARGV[1]  verb, identity, batch number, mail read, witnessed time, reign, beat, echo, inbox channel
-- ARGV[n]  for the verb 'j' (join): a label, then the member's terms and details
--          for 'l' (leave), 'q' (leave, with entries left behind), 'r' (leave a margin from
--          now): nothing
--          for 'b' (batch): pairs of a field and an OPERATION, or an errand (a capital letter, a request and its details)
--          for 'p' (probe: write, and say whether the identity is known): nothing
-- last     the server's identity, or '' if the script can read it
--
-- Reply    'u' if the identity is unknown; 's' if a later batch has run; otherwise a REPLY, then
--          notices: 'g' granted (stamp), 'f' forgotten, 'r' recovering, 'm' another capacity,
--          'v' revoked (hand-overs), and with a length and data after them,
--          'b' busy (stamp; the number waiting, the holder's label) and 'e' (an answer)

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

local function lockOperation(lockField, operation)
  local kind, request, wantedCapacity, weight, longestHold, stamp = unpacked(OPERATION, operation)
  local value = values[lockField]
  if value == false and recoveryStart == 0 and (kind == 'a' or kind == 't') then
    stamp = acquireAlone(lockField, request, wantedCapacity, weight, longestHold)
    return pack(NOTICE, 'g', request, stamp)
  elseif kind == 'd' and value and #value == ALONE_SIZE then
    return dropAlone(lockField, value, request)
  end
  local ticket, answer = me .. request, nil
  open(lockField)
  if kind == 'd' then
    drop(ticket)
  elseif kind == 'c' then
    answer = not reclaim(ticket, weight, stamp, longestHold, wantedCapacity)
      and pack(NOTICE, 'f', request, 0)
  elseif not agrees(ticket, wantedCapacity) then
    answer = pack(NOTICE, 'm', request, capacity)
  else
    stamp = acquire(ticket, weight, longestHold, kind == 'a', stamp)
    if stamp then
      answer = pack(NOTICE, 'g', request, stamp)
    elseif kind == 't' and recoveryStart > 0 then
      answer = pack(NOTICE, 'r', request, 0)
    elseif kind == 't' then
      local holder, _, since = unpacked(HOLDER, holders)
      local label = get('n' .. sub(holder, 1, 8)) or ''
      answer = pack(NOTICE .. 'I4I4', 'b', request, since, 4 + #label, waiting) .. label
    end
  end
  save()
  return answer
end

local answers, answered = {}, 0
for i = 2, verb == 'j' and 0 or #ARGV - 2, 2 do
  local operation, answer = ARGV[i + 1], nil
  if string.byte(operation) >= 97 then -- lower case
    answer = lockOperation(ARGV[i], operation)
  else
    local request = sub(operation, 2, 9)
    local data = errand(sub(operation, 1, 1), ARGV[i], sub(operation, 10))
    answer = data and pack(NOTICE .. 'I4', 'e', request, 0, #data) .. data
      or pack(NOTICE, 'r', request, 0)
  end
  if answer then
    answered = answered + 1
    answers[answered] = answer
  end
end

if sweeps > 0 and isBeat == 1 then -- Clears away a few entries of members that are gone.
  local page = call('HSCAN', KEY, cursor, 'COUNT', '200')
  cursor = page[1]
  sweeps = cursor == '0' and sweeps - 1 or sweeps
  for i = 1, #page[2], 2 do
    local name, value = page[2][i], page[2][i + 1]
    if values[name] == nil then
      values[name] = value
    end
    local kind = sub(name, 1, 1)
    if string.find(LOCK_KINDS, kind, 1, true) or kind == 'w' and not get('c' .. sub(name, 2, 9)) then
      open(kind == 'w' and sub(value, 45) or name)
      local usedBefore, waitingBefore = used, waiting
      if kind == 'w' then
        removeWaiter(sub(name, 2))
      end
      pruneHolders()
      advance()
      if used ~= usedBefore or waiting ~= waitingBefore then
        save()
      end
    end
  end
end

local myMail = sub(values['c' .. me], 42 + #myInbox)
if verb == 'l' or verb == 'q' then
  rollCall(function(member) return member == me end)
  if verb == 'q' then
    mourn()
  end
elseif verb == 'r' then
  local _, _, lease = unpacked(MEMBER, values['c' .. me])
  put('c' .. me, pack('>d', now + lease / 10) .. sub(values['c' .. me], 9))
  nextRollCall = math.min(nextRollCall, now + lease / 10)
end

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

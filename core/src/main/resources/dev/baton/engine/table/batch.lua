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

local function lockOperation(lockField, operation)
  local kind, request, wantedCapacity, weight, longestHold, stamp = unpacked(OPERATION, operation)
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

for i = nextArgument, lastArgument, 2 do
  local operation, answer = ARGV[i + 1], nil
  if string.byte(operation) >= 97 then -- lower case
    answer = not runAlone(ARGV[i], operation) and lockOperation(ARGV[i], operation)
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

if mustSweep then -- Clears away a few entries of members that are gone.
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

local myMail = unreadMail()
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

return finish(myMail)

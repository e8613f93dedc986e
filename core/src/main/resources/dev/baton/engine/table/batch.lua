-- Runs one session's batch. Every batch is also its heartbeat.
--
-- KEYS[1]  the table
-- ARGV[1]  verb, session id, batch number, the last that was answered, notifications read, the
--          sender's idea of the table's clock, its own wall clock, config epoch, the stamp of the
--          roster that it has from this session, the stamp of the terms that it has heard,
--          heartbeat, echo, confirmed, whether it may have
--          entries after this batch, whether it has many claims to go, channel; then any readings
-- ARGV[n]  for the verb 'j' (join): a label, then the client's settings and details
--          for 'r' (return): see recovery.lua
--          for 'l' (leave): whether IDs that it has drawn from a counter may be unstored
--          for 'b' (batch): pairs of a field and an OPERATION, or a command (a capital letter, a
--          request and its details)
--          for 'p' (probe: write, and say whether the session is known): nothing
-- last     where the call has arrived: see history.lua
--
-- Reply    'u' if the session is unknown; 's' if a later batch has run; otherwise a REPLY, which ends
--          with the roster if that is due, or in a recovery with who is awaited; then
--          notifications: 'g' granted (stamp), 'f' forgotten, 'm' another capacity,
--          'n' ask again, 'v' revoked (hand-overs), 'q' does this still hold? (who asks),
--          and with a length and data after them,
--          'b' busy (stamp; the number waiting, the holder's label), 'w' the same while the holder is
--          being asked, and 'e' (an answer)
-- Messages have notifications too, and besides those 'p' (fetch) and 's' (send your drops).
--
-- A client asks for locks only once it is admitted, and outside a recovery.

-- A client that closes lazily may have closed a lock that is still here. So before its hold refuses a
-- try, it is asked. Returns whether the answer is still worth waiting for.
local function askHolder(session, request)
  if waiting > 0 or sub(field, 1, 1) ~= 'x' or asked == CONFIRMED or not get('y' .. session)
    or asked > 0 and now - asked > 700000 then
    return false
  end
  asked = asked > 0 and asked or now
  notify(session, pack('c1c8c8', 'q', request, me))
  return true
end

local function lockOperation(lockField, operation)
  local kind, request, wantedCapacity, weight, limit, stamp = unpacked(OPERATION, operation)
  local answer, isMoving
  open(lockField)
  if kind == 'd' then
    drop(request)
  elseif kind == 'h' then -- The holder confirms its hold, and will wait for its drop to be answered.
    asked = findHolder(me, request) and CONFIRMED or asked
  elseif kind == 'c' then
    answer = not reclaim(request, weight, stamp, limit, wantedCapacity)
      and pack(NOTIFICATION, 'f', request, 0)
  elseif not capacityMatches(request, wantedCapacity) then
    answer = pack(NOTIFICATION, 'm', request, capacity)
  else
    stamp, isMoving = acquire(request, weight, limit, kind == 'a', stamp)
    if stamp then
      answer = pack(NOTIFICATION, 'g', request, stamp)
    elseif kind == 't' and isMoving then
      answer = pack(NOTIFICATION, 'n', request, 0)
    elseif kind == 't' then
      local session, itsRequest, since = unpacked('>c8xxxxc8xxxxd', shares)
      local label = get('n' .. session) or ''
      answer = pack(NOTIFICATION .. 'I4I4', askHolder(session, itsRequest) and 'w' or 'b', request,
        since, 4 + #label, waiting) .. label
    end
  end
  save()
  return answer
end

for i = nextArgument, lastArgument, 2 do
  local operation, answer = ARGV[i + 1], nil
  if string.byte(operation) >= 97 then -- lower case
    answer = not runUncontended(ARGV[i], operation) and lockOperation(ARGV[i], operation)
  else
    local request = sub(operation, 2, 9)
    local data = runCommand(sub(operation, 1, 1), ARGV[i], sub(operation, 10))
    answer = data and pack(NOTIFICATION .. 'I4', 'e', request, 0, #data) .. data
  end
  if answer then
    answered = answered + 1
    answers[answered] = answer
  end
end

if mustSweep then -- Clears away a few entries of sessions that are gone.
  local page = call('HSCAN', KEY, cursor, 'COUNT', '150')
  cursor = page[1]
  sweeps = cursor == '0' and sweeps - 1 or sweeps
  for i = 1, #page[2], 2 do
    local name, value = page[2][i], page[2][i + 1]
    local kind, session = sub(name, 1, 1), sub(name, 2, 9)
    if values[name] == nil then
      values[name] = value
    end
    if string.find(LOCK_KINDS, kind, 1, true) then
      open(name)
      pruneHolders()
      advance(false)
      save()
    elseif #session == 8 and string.find('cnpvyhw', kind, 1, true) and not isLive(session) then
      if kind == 'w' and unpacked('>d', session) >= epoch then
        open(sub(value, 45))
        removeWaiter(sub(name, 2))
        advance(true)
        save()
      else
        put(name, false)
      end
    end
  end
end

if verb == 'l' then
  idsUnstoredAt = ARGV[2] == '\1' and now or idsUnstoredAt
  expireSessions(me)
end
return finish()

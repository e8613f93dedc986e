-- Runs one session's batch. Every batch is also its heartbeat.
--
-- KEYS[1]  the table
-- ARGV[1]  verb, session id, batch number, the last that was answered, notifications read, the
--          sender's idea of the table's clock, its own wall clock, config epoch, the stamp of the
--          roster that it has from this session, heartbeat, echo, confirmed, whether it may have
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
--          'n' ask again, 'v' revoked (hand-overs), and with a length and data after them,
--          'b' busy (stamp; the number waiting, the holder's label) and 'e' (an answer)
-- Messages have notifications too, and besides those 'p' (fetch).
--
-- A client asks for locks only once it is admitted, and outside a recovery.

local function lockOperation(lockField, operation)
  local kind, request, wantedCapacity, weight, limit, stamp = unpacked(OPERATION, operation)
  local answer, isMoving
  open(lockField)
  if kind == 'd' then
    drop(request)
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
      local session, since = unpacked('>c8xxxxxxxxxxxxxxxxd', shares)
      local label = get('n' .. session) or ''
      answer = pack(NOTIFICATION .. 'I4I4', 'b', request, since, 4 + #label, waiting) .. label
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
    elseif #session == 8 and string.find('cnpvhw', kind, 1, true) and not isLive(session) then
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

-- What every batch begins and ends with: its session is renewed, whatever the sender can prove to
-- be over ends, and after the operations, everything is written and answered.

local REPLY = '>c1c8ddddddddddBBBBBBBBBBBBBI4c0'

do -- Renews this session, and throws away the notifications that it has read.
  local value, highest, read, watchedFrom = myRecord()
  if not value then
    return 'u'
  elseif verb == 'p' then
    saveHeader(roleLine, replIdLine, runIdLine)
    commit()
    return 'k'
  elseif batchNumber <= highest then
    return 's'
  end
  local unreadAt = SESSION_SIZE + #myChannel + 1
  put('c' .. me, pack('>ddddB', now, batchNumber, notificationsRead, watchedFrom, hasEntries)
    .. (notificationsRead == read and sub(value, 34)
      or sub(value, 34, unreadAt - 1) .. sub(value, unreadAt + notificationsRead - read)))
end

-- A confirmed sender has had this node confirmed as the primary, where there is anyone to ask.
if recoveryStart == NEVER and isConfirmed == 1 then
  recoveryStart = now
elseif recoveryStart > 0 and recoveryStart < NEVER and isClaiming == 1 then
  recoveryStart = now -- It has many claims to go, and this heartbeat may count without them.
elseif recoveryStart > 0 and hasPassed(recoveryStart, longestLease, NEVER) then
  endRecovery()
end
local hasReturned = verb == 'r' and recoveryStart > 0 and acceptReturn(ARGV[2])
shardsSettled = recoveryStart == 0 and 1 or shardsSettled

-- A sender whose readings are younger than any time to live could expire nobody. One that has sent
-- none only finds out whether anyone is still due.
if now > nextExpiry
  and (readings == 0 and isHeartbeat == 1
    or readings > 0 and select(2, reading(1)) > 0.9 * shortestLease)
then
  expireSessions()
end
if now > nextLimit and isHeartbeat == 1 then
  nextLimit, round = NEVER, round + 1
end

if idsUnstoredAt > 0 and hasPassed(idsUnstoredAt, longestLease / 10, NEVER) then
  idsUnstoredAt = 0
end
local isAdmitted = hasNewcomers == 0 or admitNewcomers()
local mustSweep = sweeps > 0 and isHeartbeat == 1
local answers, answered, mayCloseLazily = {}, 0, 0

local function finish()
  saveHeader(roleLine, replIdLine, runIdLine)
  commitAndPublish()
  if wantsEcho == 1 then
    redis.pcall('PUBLISH', myChannel, '')
  end

  local recoveryLeft, members = 0, ''
  if recoveryStart > 0 then
    recoveryLeft = math.max(1, math.min(recoveryStart, now) + longestLease - now)
    members = get('awaited') or ''
    members = pack('>I4', #members / MEMBER_SIZE) .. sub(members, 1, 8 * MEMBER_SIZE)
  elseif myRosterStamp < rosterStamp and isHeartbeat + isConfirmed == 2 and isAdmitted then
    members = rosterVersion() .. pack('B', idsUnstoredAt > 0 and 1 or 0) .. get('members')
  end
  local unread = sub(values['c' .. me] or '', SESSION_SIZE + #myChannel + 1)
  return pack(REPLY, 'k', me, batchNumber, epoch, now, wall > mostPlausible and now or wall,
    round, longestLease,
    math.min(shortestLease, longestLease), recoveryLeft, notificationsRead + #unread, termsStamp,
    shards, cause,
    shardsSettled,
    sweeps, hasHadReplica, now > nextExpiry and 1 or 0,
    (recoveryLeft == 1 or now > nextLimit) and 1 or 0, knewLastSession, isAdmitted and 1 or 0,
    hasNewcomers, hasReturned and 1 or 0, vouchers, mayCloseLazily, #members, members)
    .. unread .. table.concat(answers)
end


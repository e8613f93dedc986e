-- Answers a visitor's questions about one table. Only 'V' writes, and never to a missing table.
--
-- KEYS[n]  the table
-- ARGV[n]  a letter and its details:
--   'S'                          shards, recovery left; then each live member's identity
--   'P' cursor, pattern          the next cursor; then a page of LOCKS
--   'N' name                     the LOCKS of that name, one of each kind at most
--   'M' identities               for each: silence, lease, label, details, age of its report, report
--   'V' stamp, hand-overs, name  tells the holder of that hold that it is revoked
--   'j'                          nothing, or an error if a member could not work here
-- LOCKS    for each: field, the number waiting, holders (identity, stamp, age, whether it shares),
--          the identities at the front of the queue
local stepsLeft = 1000 -- along queues; waiters beyond that count as alive

local function sized(text)
  return pack('>I4', #text) .. text
end

local alive = {}
local function isAlive(member)
  if alive[member] == nil then
    local value = sameHistory and get('c' .. member)
    alive[member] = value and unpacked('>d', value) >= now
  end
  return alive[member]
end

local function describe(lockField)
  open(lockField)
  local held, queue = '', {}
  for at = 1, #holders, HOLDER_SIZE do
    local member, weight, stamp, expiry = unpacked('>c8xxxxxxxxI4dd', holders, at)
    if expiry >= now and isAlive(member) then
      held = held .. pack('>c8ddB', member, stamp, now - stamp, weight < capacity and 1 or 0)
    end
  end
  local live, ticket = sameHistory and waiting or 0, first
  for _ = 1, math.min(live, stepsLeft) do
    if isAlive(sub(ticket, 1, 8)) then
      queue[#queue + 1] = sub(ticket, 1, 8)
    else
      live = live - 1
    end
    ticket, stepsLeft = sub(get('w' .. ticket), 17, 32), stepsLeft - 1
  end
  if live + #held == 0 then
    return ''
  end
  return pack('>I4c0I4I4c0I4', #lockField, lockField, live, #held, held, 8 * #queue)
    .. table.concat(queue)
end

local function eachKindOf(name, action)
  local answers = {}
  for kind in string.gmatch(LOCK_KINDS, '[^i]') do -- A Snowflake's field has its worker in it.
    answers[#answers + 1] = action(kind .. name)
  end
  return table.concat(answers)
end

local questions = {}

function questions.j()
  call('HDEL', KEY, 'no such field')
  return ''
end

function questions.S()
  local left, members, all = 0, {}, get('clients') or ''
  if values.header and not sameHistory then
    left = math.max(longestLease, 1) -- It starts when a client comes.
  elseif recoveryStart > 0 then
    left = math.max(0, math.min(recoveryStart, now) + longestLease - now)
  end
  for at = 1, #all, 8 do
    members[#members + 1] = isAlive(sub(all, at, at + 7)) and sub(all, at, at + 7) or nil
  end
  return pack('>Bd', shards, left) .. table.concat(members)
end

function questions.P(details)
  local from, patternAt = unpacked('s', details)
  local pattern = '[' .. LOCK_KINDS .. ']' .. sub(details, patternAt)
  local scan = call('HSCAN', KEY, from, 'MATCH', pattern, 'COUNT', '200')
  local page, found = { sized(scan[1]) }, scan[2]
  for at = 1, #found, 2 do
    values[found[at]] = found[at + 1]
    page[#page + 1] = describe(found[at])
  end
  return table.concat(page)
end

function questions.N(name)
  return eachKindOf(name, describe)
end

function questions.M(identities)
  local answers = {}
  for at = 1, #identities, 8 do
    local member = sub(identities, at, at + 7)
    if isAlive(member) then
      local deadline, _, lease, timeToLive, _, inbox = unpacked(MEMBER, get('c' .. member))
      local report = get('v' .. member) or pack('>d', now)
      answers[#answers + 1] = pack('>c8dd', member, now - deadline + timeToLive, lease)
        .. sized(inbox) .. sized(get('n' .. member)) .. sized(get('p' .. member) or '')
        .. pack('>d', now - unpacked('>d', report)) .. sized(sub(report, 9))
    end
  end
  return table.concat(answers)
end

-- Only the holder's process knows which of its threads has the lock, so it has the last word.
function questions.V(details)
  local wanted, handOvers, nameAt = unpacked('>dd', details)
  return eachKindOf(sub(details, nameAt), function(lockField)
    open(lockField)
    for at = 1, #holders, HOLDER_SIZE do
      local member, request, _, stamp = unpacked('>c8c8I4d', holders, at)
      local notice = pack(NOTICE, 'v', request, handOvers)
      if stamp == wanted and isAlive(member) then
        if string.find(get('c' .. member), notice, 1, true) then
          messages[member] = member .. notice -- It is unread, so the published copy may be lost.
        else
          mail(member, notice)
          commit()
        end
        publish()
      end
    end
    return ''
  end)
end

local answers = {}
for i = 1, #KEYS do
  answers[i] = sized(questions[sub(ARGV[i], 1, 1)](sub(ARGV[i], 2)))
end
return table.concat(answers)

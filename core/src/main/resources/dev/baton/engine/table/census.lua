-- A page of the locks in use, for each cursor in ARGV. It only reads; queue.lua has the layout.

local KEY, pack, unpacked, sub = KEYS[1], struct.pack, struct.unpack, string.sub
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local stepsLeft = 2000 -- along queues; waiters beyond that count as alive

local function sized(text)
  return pack('>I4', #text) .. text
end

local labels = {} -- member -> label, or false if it is dead
local function labelOf(ticket)
  local member = sub(ticket, 1, 8)
  if labels[member] == nil then
    local found = redis.call('HMGET', KEY, 'c' .. member, 'n' .. member)
    labels[member] = found[1] and unpacked('>d', found[1]) >= now and found[2]
  end
  return labels[member]
end

local function describe(field, value)
  local queued = unpacked('>I4', value, 9)
  local holders = {}
  for at = queued > 0 and 45 or 13, #value, 36 do
    local ticket, _, stamp, expiry = unpacked('>c16I4dd', value, at)
    local label = expiry >= now and labelOf(ticket)
    if label then
      holders[#holders + 1] = pack('>dd', stamp, math.max(0, now - stamp)) .. sized(label)
    end
  end
  local waiting, ticket = queued, sub(value, 13, 28)
  for _ = 1, math.min(queued, stepsLeft) do
    waiting, stepsLeft = labelOf(ticket) and waiting or waiting - 1, stepsLeft - 1
    ticket = sub(redis.call('HGET', KEY, 'w' .. ticket), 17, 32)
  end
  if waiting + #holders == 0 then
    return ''
  end
  return sized(field) .. pack('>I4I4', waiting, #holders) .. table.concat(holders)
end

local pages = {}
for i = 1, #KEYS do
  local scan = redis.call('HSCAN', KEY, ARGV[i], 'MATCH', '[xrsejli]*', 'COUNT', 200)
  local page, found = { sized(scan[1]) }, scan[2]
  for at = 1, #found, 2 do
    page[#page + 1] = describe(found[at], found[at + 1])
  end
  pages[i] = sized(table.concat(page))
end
return table.concat(pages)

-- The lock table is one hash. These files run as one script, in this order:
-- forms, permissions, buffer, header, history, request, roster, sessions, recovery, join, renewal,
-- uncontended, holders, queue, commands, batch.
-- batch.lua gives its arguments and its reply, and docs/stored-format.md the stored format.
--
-- This file buffers the hash. Redis has no rollback, so nothing is written before commit().

local NEVER = math.huge

local values = {} -- field -> value, or false where there is none
local changed = {} -- field -> true

local function get(field)
  local value = values[field]
  if value == nil then
    value = call('HGET', KEY, field)
    values[field] = value
  end
  return value
end

local function put(field, value)
  values[field], changed[field] = value, true
end

-- Runs a command on any number of arguments, in pieces that unpack() can take.
local function inPieces(command, arguments)
  local count = #arguments
  for from = 1, count, 4000 do
    call(command, KEY, unpack(arguments, from, count < from + 3999 and count or from + 3999))
  end
end

local function commit()
  -- A full Redis lets a script run on if its first write is a delete, even of nothing.
  local deletes, writes, d, w = { '' }, {}, 1, 0
  for field in pairs(changed) do
    local value = values[field]
    if value then
      writes[w + 1], writes[w + 2], w = field, value, w + 2
    else
      d = d + 1
      deletes[d] = field
    end
  end
  inPieces('HDEL', deletes)
  inPieces('HSET', writes)
end

-- Reads the fields that this run is sure to need, in one command.
do
  local wanted, count = { 'format', 'header', 'clock', 'c' .. sub(ARGV[1], 2, 9) }, 4
  for i = 2, #ARGV - 2, 2 do
    count = count + 1
    wanted[count] = ARGV[i]
  end
  local found = redis.pcall('HMGET', KEY, unpack(wanted))
  if found.err and not string.find(found.err, 'WRONGTYPE') then
    return found
  elseif found[1] ~= FORMAT and found[1] ~= '1' then
    local problem
    if found.err then
      problem = 'holds a ' .. call('TYPE', KEY).ok .. ', a wrong type for the lock table'
    elseif found[1] then
      problem = 'has format version ' .. (string.match(found[1], '^%w+$') or '?')
        .. ', and this Baton reads only versions 1 and 2'
    elseif call('EXISTS', KEY) == 1 then
      problem = 'holds a hash that is not a lock table: it has no format version'
    end
    if problem then
      return redis.error_reply('BATON the key ' .. KEY .. ' ' .. problem
        .. '. Nothing was changed; choose another namespace or remove the key')
    end
  end
  for i = 1, count do
    values[wanted[i]] = found[i]
  end
end


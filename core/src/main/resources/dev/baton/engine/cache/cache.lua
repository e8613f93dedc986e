-- Runs a batch of cache operations. docs/design.md gives the stored format.
--
-- KEYS[n]  one entry's key
-- ARGV[n]  a verb, a lifetime in ms, and what the verb takes:
--            'g' get
--            'p' put    a value
--            'e' evict
--            'b' begin  a loader's token. Answers as a get if there is a value, or leaves a marker
--            's' store  a marker, then the value that is to replace it
--            'a' abandon  a marker
--
-- Reply    for each key a length, then one of the outcomes below, or '!' and what is wrong

local HIT, BEGUN = 'h', 'b' -- followed by the value, and by the marker
local DONE, NOTHING = 'd', 'n'
local FULL = 'f' -- Redis is out of memory
local LATER = 'l' -- this reply is large enough: ask again

-- The first byte has the format version, 1, in its high half.
local VALUE, MARKER = '\16', '\17'
local MARKER_BYTES = 17
local sub = string.sub

local room = 2 ^ 20

local function hit(stored)
  if room <= 0 then
    return LATER
  end
  room = room - #stored
  return HIT .. sub(stored, 2)
end

-- A full Redis fails the write alone, and not the reads and evicts in its batch.
local function set(key, stored, life)
  local command = { 'SET', key, stored, 'PX', string.format('%.0f', life) }
  local problem = redis.pcall(unpack(command)).err
  if problem and string.find(problem, 'OOM ', 1, true) then
    return FULL
  elseif problem then
    redis.call(unpack(command)) -- Raises it in the form that the client knows.
  end
  return DONE
end

-- With the time in it, a marker that has been removed is never made again, even by a late copy of
-- the request that made it.
local function begin(key, stored, token, life)
  if stored and sub(stored, 2, 9) == token then
    return BEGUN .. stored
  end
  local time = redis.call('TIME')
  local marker = MARKER .. token .. struct.pack('>d', time[1] * 1e6 + time[2])
  set(key, marker, life)
  return BEGUN .. marker
end

local function run(key, operation)
  local stored = redis.call('MGET', key)[1]
  local form = stored and sub(stored, 1, 1)
  if stored and form ~= VALUE and not (form == MARKER and #stored == MARKER_BYTES) then
    return '!has an unknown format version or is not a cache entry. Nothing was changed'
  elseif not stored and redis.call('EXISTS', key) == 1 then
    return '!holds a wrong type for a cache entry. Nothing was changed'
  end

  local verb, life, at = struct.unpack('>c1d', operation)
  if verb == 'p' then
    return set(key, VALUE .. sub(operation, at), life)
  elseif form == VALUE and (verb == 'g' or verb == 'b') then
    return hit(stored)
  elseif verb == 'b' then
    return begin(key, stored, sub(operation, at), life)
  end
  local own = stored == sub(operation, at, at + MARKER_BYTES - 1)
  if verb == 's' and own then
    return set(key, VALUE .. sub(operation, at + MARKER_BYTES), life)
  elseif verb == 'e' or (verb == 'a' and own) then
    redis.call('DEL', key)
    return DONE
  end
  return NOTHING
end

local answers = {}
for i = 1, #KEYS do
  local answer = run(KEYS[i], ARGV[i])
  answers[i] = struct.pack('>I4', #answer) .. answer
end
return table.concat(answers)

-- Most locks are free when they are asked for, and have one holder when they are dropped. For those,
-- this does what queue.lua would in half the time. Most batches end here, and so are also spared
-- the making of that file's functions, which Redis does anew for every run.

local ALONE, ALONE_SIZE = LOCK .. 'c8c8I4dd', 12 + HOLDER_SIZE

-- Returns whether the operation was of that kind, and is done.
local function runAlone(lockField, operation)
  local value, kind = values[lockField], sub(operation, 1, 1)
  if value == false and recoveryStart == 0 and (kind == 'a' or kind == 't') then
    local _, request, capacity, weight, longestHold = unpacked(OPERATION, operation)
    local stamp = newStamp()
    put(lockField, pack(ALONE, capacity, weight, 0, me, request, weight, stamp, stamp + longestHold))
    answered = answered + 1
    answers[answered] = pack(NOTICE, 'g', request, stamp)
    return true
  elseif kind == 'd' and value and #value == ALONE_SIZE then
    local member, request = unpacked('c8c8', value, 13)
    if member == me and request == sub(operation, 2, 9) then
      put(lockField, false)
    end
    return true
  end
end

local nextArgument, lastArgument = 2, verb == 'j' and 0 or #ARGV - 2
while nextArgument <= lastArgument and runAlone(ARGV[nextArgument], ARGV[nextArgument + 1]) do
  nextArgument = nextArgument + 2
end
if nextArgument > lastArgument and verb == 'b' and not mustSweep then
  return finish(unreadMail())
end


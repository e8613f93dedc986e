-- Most locks are free when they are asked for, and have one holder when dropped. For those,
-- this does what queue.lua would in half the time. A batch that ends here is also spared
-- the making of that file's functions, which Redis does anew for every run.

-- Returns whether the operation was of that kind, and is done.
local function runUncontended(lockField, operation)
  local value, kind = values[lockField], sub(operation, 1, 1)
  local isClaim = kind == 'c' and recoveryStart > 0 and (not value or unpacked('>d', value) ~= epoch)
  if isClaim or value == false and recoveryStart == 0 and (kind == 'a' or kind == 't') then
    local _, request, capacity, weight, limit, stamp = unpacked(OPERATION, operation)
    stamp = isClaim and stamp or newStamp()
    put(lockField, pack(SOLE_HOLDER, epoch, capacity, weight, 0,
      me, weight, request, weight, stamp, now, limit, NO_REQUEST))
    if not isClaim then
      answered = answered + 1
      answers[answered] = pack(NOTIFICATION, 'g', request, stamp)
    end
    return true
  elseif kind == 'd' and value and #value == SOLE_HOLDER_SIZE and sub(value, 69) == NO_REQUEST then
    local session, request = unpacked('c8xxxxc8', value, 21)
    if session == me and request == sub(operation, 2, 9) then
      put(lockField, false)
    end
    return true
  end
end

local nextArgument, lastArgument = 2, verb == 'j' and 0 or #ARGV - 2
while nextArgument <= lastArgument and runUncontended(ARGV[nextArgument], ARGV[nextArgument + 1]) do
  nextArgument = nextArgument + 2
end
if nextArgument > lastArgument and verb == 'b' and not mustSweep then
  return finish()
end


-- Changes how far a board has been followed. FollowState.java explains the fields and the operations.
-- KEYS: the common ones, follow, notes, check-notes
-- Arguments: operation, tolerance (of clocks), and those of second, check, followed and keepsNoting that it needs
-- Result: {'stale'}, {'superseded'}, or {'ok', from, to, 1 if the notes begin anew}
--#include ../layout/common.lua
local follow, check_notes = KEYS[4], KEYS[6]
local KEPT = 60
local from, to, check = unpack(redis.call('HMGET', follow, 'from', 'to', 'check'))
from, to = tonumber(from), tonumber(to)
local operation, second, anew = args.operation, args.second, 0

local function end_check()
  redis.call('UNLINK', check_notes)
  redis.call('HDEL', follow, 'check', 'queried')
end

if operation == 'resume' or operation == 'open' then
  local stalled = from and not check and second > to + args.tolerance
  if not from or stalled or to > second + args.tolerance or not args.keepsNoting then
    from, to, anew = second, second, 1
    end_check()
    redis.call('HSET', follow, 'from', from, 'to', to)
  end
  if operation == 'open' then
    end_check()
    redis.call('HSET', follow, 'check', args.check)
  end
elseif operation == 'advance' then
  if from and to == args.followed and second > to then
    from, to = check and from or math.max(from, to - KEPT), second
    redis.call('HSET', follow, 'from', from, 'to', to)
  end
elseif check ~= args.check then
  return {'superseded'}
elseif operation == 'query' then
  redis.call('UNLINK', check_notes)
  redis.call('HSET', follow, 'queried', 1)
else
  end_check()
  if not args.keepsNoting then
    redis.call('UNLINK', follow)
  end
end
return {'ok', from or 0, to or 0, anew}

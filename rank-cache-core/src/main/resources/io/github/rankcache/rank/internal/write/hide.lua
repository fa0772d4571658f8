-- Changes why ids are hidden, in order. It touches no scope: each window catches up when it is next read.
-- A hidden id's mark says why it is hidden; see Mark.java.
-- KEYS: the common ones, writers
-- Arguments: writer and sequence, unless the changes may be repeated
-- List: id, the marks that the change applies to with commas between ('shown' for an id that is not hidden), its new mark, ...
-- Result: {'ok', the number of ids that were hidden or shown} or {'stale'}
--#include ../layout/common.lua
--#include ../../../internal/write/replay-guard.lua
if args.writer and not first_delivery(KEYS[4], args.writer, args.sequence) then
  return {'ok', 0}
end
local changed = 0
for i = 3, #ARGV, 3 do
  local id, applies_to, new = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  -- Format 2 has further words after the mark.
  local old = string.match(redis.call('HGET', hidden_key, id) or 'shown', '%S+')
  if old ~= new and string.find(applies_to, old, 1, true) then
    -- Deleting first lets the script run on a Redis that is out of memory.
    redis.call('HDEL', hidden_key, id)
    if new ~= 'shown' then
      redis.call('HSET', hidden_key, id, new)
    end
    if old == 'shown' or new == 'shown' then
      redis.call('ZADD', hidden_log, redis.call('HINCRBY', KEYS[1], 'hides', 1), id)
      changed = changed + 1
    end
  end
end
return {'ok', changed}

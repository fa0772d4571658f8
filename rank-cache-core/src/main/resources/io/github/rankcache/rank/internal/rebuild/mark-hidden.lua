-- Hides ids that hidden-query gave, except those that have been shown since the read began.
-- KEYS: the common ones
-- Arguments: read (its name)
-- List: ids
-- Result: {'ok'}, {'stale'}, or {'superseded'} if this read is no longer the one under way
--#include ../layout/common.lua
--#include ../layout/hidden-log.lua
local read, ids = args.read, {unpack(ARGV, 3)}

local running, began_after = string.match(redis.call('HGET', KEYS[1], 'hidden-read') or '', '^(%S+) (%d+)$')
if running ~= read then
  return {'superseded'}
end
for _, id in ipairs(ids) do
  local mark = redis.call('HGET', hidden_key, id)
  if mark then
    redis.call('HSET', hidden_key, id, (parse_mark(mark) and 'call query ' or 'query ') .. read)
  elseif tonumber(redis.call('ZSCORE', hidden_log, id) or 0) <= tonumber(began_after) then
    redis.call('HSET', hidden_key, id, 'query ' .. read)
    log_change(id)
  end
end
return {'ok'}

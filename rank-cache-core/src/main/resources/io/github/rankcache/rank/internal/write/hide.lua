-- Hides and shows ids, in order. It touches no scope: each window catches up when it is next read.
-- KEYS: the common ones, writers
-- Arguments: writer, sequence
-- List: id, 'hide' or 'show', ...
-- Result: {'ok'} or {'stale'}
--#include ../layout/common.lua
--#include ../layout/hidden-log.lua
--#include ../../../internal/write/replay-guard.lua
if not first_delivery(KEYS[4], args.writer, args.sequence) then
  return {'ok'}
end
-- A read of hidden-query must learn of every show that came after its snapshot.
local query_running = redis.call('HEXISTS', KEYS[1], 'hidden-read') == 1
for i = 3, #ARGV, 2 do
  local id, change = ARGV[i], ARGV[i + 1]
  if change == 'show' then
    if redis.call('HDEL', hidden_key, id) == 1 or query_running then
      log_change(id)
    end
  elseif redis.call('HSETNX', hidden_key, id, 'call') == 1 then
    log_change(id)
  else
    local _, read = parse_mark(redis.call('HGET', hidden_key, id))
    redis.call('HSET', hidden_key, id, read and 'call query ' .. read or 'call')
  end
end
return {'ok'}

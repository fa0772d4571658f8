-- Shows one slice of the ids that only an earlier read of hidden-query gave. The last slice ends the read.
-- KEYS: the common ones
-- Arguments: read (its name), cursor
-- Result: {'ok', next cursor}, {'stale'}, or {'superseded'} if this read is no longer the one under way
--#include ../layout/common.lua
--#include ../layout/hidden-log.lua
local read, cursor = args.read, args.cursor

if string.match(redis.call('HGET', KEYS[1], 'hidden-read') or '', '^%S+') ~= read then
  return {'superseded'}
end
local page = redis.call('HSCAN', hidden_key, cursor, 'COUNT', 200)
for i = 1, #page[2], 2 do
  local id, called, given_by = page[2][i], parse_mark(page[2][i + 1])
  if given_by ~= read and called then
    redis.call('HSET', hidden_key, id, 'call')
  elseif given_by ~= read then
    redis.call('HDEL', hidden_key, id)
    log_change(id)
  end
end
if page[1] == '0' then
  redis.call('HDEL', KEYS[1], 'hidden-read')
end
return {'ok', page[1]}

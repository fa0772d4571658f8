-- Records the slots in which a cache is about to write, so that a reload knows where to look for deleted rows.
-- KEYS: state, bitmap of slots
-- ARGV: when the index will need cleaning (empty if it will not), the bytes of new entries for absent rows,
--       the ms for which those last, then the slots
-- Result: {the generation of the latest reload to begin, that of the latest to finish,
--          the bytes of absent rows in this period, or 0 if there are no new ones}
--#include index.lua
local state, bitmap = KEYS[1], KEYS[2]
local clean_at, absent_bytes, absent_for, slots = ARGV[1], ARGV[2], ARGV[3], {unpack(ARGV, 4)}

for _, slot in ipairs(slots) do
  if redis.call('GETBIT', bitmap, slot) == 0 then
    redis.call('SETBIT', bitmap, slot, 1)
  end
end
local begun, complete, planned = unpack(redis.call('HMGET', state, 'generation', 'complete', 'clean'))
if clean_at ~= '' and not planned then
  redis.call('HSET', state, 'clean', clean_at)
end
local absent = 0
if absent_bytes ~= '0' then
  local left = (redis.call('HGET', state, 'absent-until') or 0) - now_millis()
  if left <= 0 or left > tonumber(absent_for) then
    redis.call('HSET', state, 'absent-bytes', 0, 'absent-until', string.format('%.0f', now_millis() + absent_for))
  end
  absent = redis.call('HINCRBY', state, 'absent-bytes', absent_bytes)
end
if begun then
  return {begun, complete or '0', absent}
end
-- Redis may have lost the state during a reload. This generation is later than that reload's, and before the next.
local between = string.format('%.0f', now_millis() - 1)
return {between, between, absent}

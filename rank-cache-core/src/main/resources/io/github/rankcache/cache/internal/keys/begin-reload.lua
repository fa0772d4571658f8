-- Opens a new generation. It starts from the time, so that generations keep growing when Redis has lost the state.
-- The reload replaces what stopped nodes wrote, so their definitions are forgotten.
-- KEYS: state
-- ARGV: the time in ms (definitions that were last seen then or earlier are no longer in use),
--       "true" for a routine check, which does not stand in for a reload that was requested
-- Result: {generation}
--#include index.lua
local state = KEYS[1]
local unused_until, routine = tonumber(ARGV[1]), ARGV[2] == 'true'

local generation = string.format('%.0f', math.max(now_millis(), (redis.call('HGET', state, 'generation') or 0) + 1))
redis.call('HSET', state, 'generation', generation)
if routine then
  redis.call('HSET', state, 'routine', generation)
else
  redis.call('HDEL', state, 'wanted')
end
local fields = redis.call('HGETALL', state)
for i = 1, #fields, 2 do
  if string.find(fields[i], '^seen:') and tonumber(fields[i + 1]) <= unused_until then
    redis.call('HDEL', state, fields[i])
  end
end
return {generation}

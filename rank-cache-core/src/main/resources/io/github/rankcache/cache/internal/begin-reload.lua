-- Opens a new generation. Starting from the time keeps generations growing when Redis has lost the state.
-- KEYS: state
-- Result: {generation}
--#include index.lua
local generation = string.format('%.0f', math.max(now_millis(), (redis.call('HGET', KEYS[1], 'generation') or 0) + 1))
redis.call('HSET', KEYS[1], 'generation', generation)
redis.call('HDEL', KEYS[1], 'wanted')
return {generation}

-- Reports the position and the backlog of shards.
-- KEYS: for each shard, its state and pending
-- Result: for each shard {position, 1 if any amount waits, their sum, microseconds that the oldest has waited, in_sql_until}
--#include state.lua

local now, result = now_micros(), {}
for i = 1, #KEYS / 2 do
  local state = open_state(KEYS[2 * i - 1])
  result[5 * i - 4] = state.position
  result[5 * i - 3] = state.claim and 1 or redis.call('EXISTS', KEYS[2 * i])
  result[5 * i - 2] = state.unsynced or 0
  result[5 * i - 1] = state.since and math.max(0, now - state.since) or 0
  result[5 * i] = state.in_sql_until or 0
end
return result

-- Extends the leases of running tasks, except those that have passed to another claim.
-- KEYS: see queue.lua
-- ARGV: lease in ms; then for each task: id, claim
-- Result: {}
--#include queue.lua
local lease_end = whole(now + ARGV[1])
for i = 2, #ARGV, 2 do
  local id, claim = ARGV[i], ARGV[i + 1]
  if redis.call('HGET', DATA, 'c:' .. id) == claim then
    -- Deleting first lets the script run on a Redis that is out of memory.
    redis.call('ZREM', RUNNING, id)
    redis.call('ZADD', RUNNING, lease_end, id)
  end
end
return {}

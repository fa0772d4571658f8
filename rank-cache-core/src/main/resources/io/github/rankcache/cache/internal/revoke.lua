-- Declares keys changed: loads under way can no longer store them, and the reload that is running leaves them alone.
-- Without a token the values go at once. With one they stay until the caller, who now has the lease, replaces them.
-- KEYS: index, data keys
-- ARGV: generation, oldest generation still needed, channel, token or empty, ms for which a lease lasts,
--       then each key's message
-- Result: {}, also where the user may not publish
--#include index.lua
local now = now_millis()
for i = 2, #KEYS do
  local generation, _, expiry = parse(redis.call('HGET', KEYS[1], KEYS[i]))
  generation = math.max(generation, ARGV[1])
  if ARGV[4] == '' then
    -- Deleting comes first, since a full Redis lets a script go on once it has written.
    redis.call('UNLINK', KEYS[i])
    redis.call('HSET', KEYS[1], KEYS[i], entry(generation, 'x', 0))
    redis.pcall('PUBLISH', ARGV[3], ARGV[i + 4])
  else
    local lease = string.format('%s %.0f', ARGV[4], now)
    redis.call('HSET', KEYS[1], KEYS[i], entry(generation, 'f', math.max(expiry, now + ARGV[5]), lease))
  end
end
raise_floor(KEYS[1], ARGV[1])
prune(KEYS[1], #KEYS - 1, ARGV[2], now)
return {}

-- Removes keys that a complete reload did not write, unless they changed since it began.
-- KEYS: index, data keys
-- ARGV: generation
-- Result: {-1} if a newer reload has taken over, or else {the number of values removed}
--#include index.lua
if not raise_floor(KEYS[1], ARGV[1]) then
  return {-1}
end
local removed = 0
for i = 2, #KEYS do
  local found = redis.call('HGET', KEYS[1], KEYS[i])
  if found and parse(found) < tonumber(ARGV[1]) then
    removed = removed + redis.call('UNLINK', KEYS[i])
    redis.call('HDEL', KEYS[1], KEYS[i])
  end
end
return {removed}

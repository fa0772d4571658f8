-- Ends leases: stores what was loaded for each key whose lease still stands. A value of no parts means no row.
-- KEYS: index, data keys
-- ARGV: type, oldest generation still needed, channel, ms for which absence is remembered (0 if the load failed),
--       then for each key: token, message (empty unless an old value is being replaced), value
-- Result: {}, also where the user may not publish
--#include index.lua
--#include write.lua
local now = now_millis()
local at = 5
for i = 2, #KEYS do
  local token, message, value = ARGV[at], ARGV[at + 1], at + 2
  local generation, state, _, detail = parse(redis.call('HGET', KEYS[1], KEYS[i]))
  if (state == 'l' or state == 'f') and string.match(detail, '%S+') == token then
    if ARGV[value + 1] == '0' then
      redis.call('UNLINK', KEYS[i])
      redis.call('HSET', KEYS[1], KEYS[i], entry(generation, 'a', now + ARGV[4]))
    else
      write_value(KEYS[i], ARGV[1], value)
      redis.call('HSET', KEYS[1], KEYS[i], entry(generation, 's', ARGV[value] == '0' and NEVER or now + ARGV[value]))
    end
  elseif message ~= '' and state == 'f' then
    -- A later refresh took over and is still loading. Ours is about to return, so the old value must go.
    redis.call('UNLINK', KEYS[i])
  end
  if message ~= '' then
    redis.pcall('PUBLISH', ARGV[3], message)
  end
  at = after_value(value)
end
prune(KEYS[1], #KEYS - 1, ARGV[2], now)
return {}

-- Says what to do about keys that a reader missed, and leases out those that nobody is loading.
-- A lease that has seen no result for too long is shared, not replaced, so a slow load can still store.
-- KEYS: index, data keys
-- ARGV: type, token (empty to take no lease), ms after which a lease is shared, ms for which it lasts
-- Result: for each key "present", "absent", "busy", or the token to store with
--#include index.lua
local now = now_millis()
local result = {}
for i = 2, #KEYS do
  local generation, state, expiry, detail = parse(redis.call('HGET', KEYS[1], KEYS[i]))
  local token, since = ARGV[2], nil
  if state == 'l' or state == 'f' then
    token, since = string.match(detail, '(%S+) (%d+)')
  end
  if redis.call('TYPE', KEYS[i]).ok == ARGV[1] then
    result[i - 1] = 'present'
  elseif state == 'a' and expiry > now then
    result[i - 1] = 'absent'
  elseif ARGV[2] == '' or (since and token ~= ARGV[2] and now - since < tonumber(ARGV[3])) then
    result[i - 1] = 'busy'
  else
    redis.call('HSET', KEYS[1], KEYS[i], entry(generation, 'l', now + ARGV[4], string.format('%s %.0f', token, now)))
    result[i - 1] = token
  end
end
return result

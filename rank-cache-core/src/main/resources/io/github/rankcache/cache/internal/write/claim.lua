-- Says what to do about keys that a reader missed, and grants a lease on those that nobody is loading.
-- When a load takes too long, the next reader gets the same token, so that whichever finishes first can store.
-- KEYS: index, data keys
-- ARGV: type, token (empty to take no lease), ms after which a lease is shared, ms for which it lasts,
--       then for each key the parts that its entry keeps
-- Result: for each key "present", "absent", "busy", or the token to store with
--#include ../keys/index.lua
local index, keys = KEYS[1], {unpack(KEYS, 2)}
local kind, my_token, share_after, lease_life = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])

local now, result = now_millis(), {}
for i, key in ipairs(keys) do
  local generation, state, expiry, detail = parse(redis.call('HGET', index, key))
  local token, since = my_token, nil
  if state == 'l' or state == 'f' then
    token, since = string.match(detail, '(%S+) (%d+)')
  end
  local parts = ARGV[4 + i]
  local own = parts == '' or is_about(detail, parts)
  if redis.call('TYPE', key).ok == kind and (parts == '' or is_stored(state)) then
    -- If another key has the name, the reader gets a token with no lease: it loads its row, and cannot store it.
    result[i] = own and 'present' or my_token == '' and 'busy' or my_token
  elseif own and state == 'a' and expiry > now then
    result[i] = 'absent'
  elseif my_token == '' or (since and token ~= my_token and now - since < share_after) then
    result[i] = 'busy'
  else
    redis.call('HSET', index, key, entry(generation, 'l', now + lease_life, string.format('%s %.0f', token, now)))
    result[i] = token
  end
end
return result

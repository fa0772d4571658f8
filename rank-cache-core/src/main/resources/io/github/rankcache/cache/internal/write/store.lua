-- Stores what was loaded for each key whose lease is still valid, and ends the lease.
-- KEYS: index, data keys
-- ARGV: type, oldest generation still needed, channel, ms for which an absent row is remembered (0 for not at all),
--       then for each key: token, message (empty unless an old value is being replaced),
--       time to live in ms (0 for none), value (empty if there is no row), the parts that its entry keeps
-- Result: {}, also if the user may not publish
--#include ../keys/index.lua
--#include ../keys/write.lua
local index, keys = KEYS[1], {unpack(KEYS, 2)}
local kind, needed, channel, absent_for = ARGV[1], tonumber(ARGV[2]), ARGV[3], tonumber(ARGV[4])

local now = now_millis()
for i, key in ipairs(keys) do
  local token, message, ttl, value, parts = unpack(ARGV, 5 * i, 5 * i + 4)
  local generation, state, _, detail = parse(redis.call('HGET', index, key))
  if (state == 'l' or state == 'f') and string.match(detail, '%S+') == token then
    if value == '' then
      -- After a mere miss, whatever is under that name is not ours.
      if state == 'f' or message ~= '' then
        redis.call('UNLINK', key)
      end
      local absent = entry(generation, 'a', absent_for > 0 and now + absent_for or 0, parts)
      redis.call('HSET', index, key, absent)
      delete_expired(index, {key, absent}, needed, now)
    else
      write_value(key, kind, decode_value(kind, value), ttl)
      redis.call('HSET', index, key, entry(generation, 's', expiry_of(ttl, now), parts))
    end
  elseif message ~= '' and state == 'f' then
    -- A later refresh took over and is still loading. Our caller is about to return, so the old value must go now.
    redis.call('UNLINK', key)
  end
  if message ~= '' then
    redis.pcall('PUBLISH', channel, message)
  end
end
prune(index, #keys, needed, now)
return {}

-- Puts finished drafts in place, but for keys that changed since the reload began. Drafts of failed reloads go.
-- KEYS: index, the hash of drafts, then for each: data key, draft key
-- ARGV: generation, then each key's time to live in ms (0 for none)
-- Result: {-1} if a newer reload has taken over, or else {the number of this reload's drafts}
--#include index.lua
if not raise_floor(KEYS[1], ARGV[1]) then
  return {-1}
end
local generation, now, count = tonumber(ARGV[1]), now_millis(), 0
for i = 3, #KEYS, 2 do
  local key, draft, ttl = KEYS[i], KEYS[i + 1], ARGV[(i + 1) / 2]
  if string.match(redis.call('HGET', KEYS[2], key) or '', '%d+') == ARGV[1] then
    count = count + 1
    if parse(redis.call('HGET', KEYS[1], key)) < generation and redis.call('EXISTS', draft) == 1 then
      -- RENAME would free the old value in line.
      redis.call('UNLINK', key)
      redis.call('RENAME', draft, key)
      if ttl ~= '0' then
        redis.call('PEXPIRE', key, ttl)
      end
      redis.call('HSET', KEYS[1], key, entry(generation, 'r', ttl == '0' and NEVER or now + ttl))
    end
  end
  redis.call('UNLINK', draft)
  redis.call('HDEL', KEYS[2], key)
end
return {count}

-- Appends a batch of a reload's rows to drafts of lists or sets, out of readers' sight.
-- KEYS: index, the hash of drafts, then draft keys
-- ARGV: type, generation, batch number, limit, then for each draft: its data key, value
-- Result: {-1} if a newer reload has taken over, or else {}
--#include index.lua
--#include write.lua
if not raise_floor(KEYS[1], ARGV[2]) then
  return {-1}
end
local size = ARGV[1] == 'list' and 'LLEN' or 'SCARD'
local at = 5
for i = 3, #KEYS do
  local key, from, last = ARGV[at], at + 3, after_value(at + 1) - 1
  local generation, batch = string.match(redis.call('HGET', KEYS[2], key) or '', '(%d+) (%d+)')
  if generation ~= ARGV[2] then
    redis.call('UNLINK', KEYS[i])
    batch = 0
  end
  if tonumber(batch) < tonumber(ARGV[3]) then
    redis.call('HSET', KEYS[2], key, ARGV[2] .. ' ' .. ARGV[3])
    -- A set may have some of the members already, so its room is measured again after each step.
    while from <= last do
      local count = math.min(ARGV[4] - redis.call(size, KEYS[i]), last - from + 1, 1000)
      if count <= 0 then
        break
      end
      redis.call(ADD[ARGV[1]], KEYS[i], unpack(ARGV, from, from + count - 1))
      from = from + count
    end
  end
  at = last + 1
end
return {}

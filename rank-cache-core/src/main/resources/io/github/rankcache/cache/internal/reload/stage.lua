-- Appends a batch of a reload's rows to drafts of lists or sets, which readers do not see.
-- KEYS: index, the hash of drafts, then draft keys
-- ARGV: type, generation, batch number, limit, then for each draft: its data key, value
-- Result: {-1} if a newer reload has taken over, or else {}
--#include ../keys/index.lua
--#include ../keys/write.lua
local index, drafts, draft_keys = KEYS[1], KEYS[2], {unpack(KEYS, 3)}
local kind, generation, batch, limit = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])

if not raise_floor(index, generation) then
  return {-1}
end
local size_command = kind == 'list' and 'LLEN' or 'SCARD'
for i, draft in ipairs(draft_keys) do
  local key, parts = ARGV[2 * i + 3], cjson.decode(ARGV[2 * i + 4])
  local draft_generation, last_batch = string.match(redis.call('HGET', drafts, key) or '', '(%d+) (%d+)')
  if draft_generation ~= generation then
    redis.call('UNLINK', draft)
    last_batch = 0
  end
  if tonumber(last_batch) < tonumber(batch) then
    redis.call('HSET', drafts, key, generation .. ' ' .. batch)
    -- A set may have some of the members already, so its size is read again after each step.
    local from = 1
    while from <= #parts do
      local count = math.min(limit - redis.call(size_command, draft), #parts - from + 1, 1000)
      if count <= 0 then
        break
      end
      redis.call(ADD[kind], draft, unpack(parts, from, from + count - 1))
      from = from + count
    end
  end
end
return {}

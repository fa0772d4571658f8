-- Makes a batch count once, however often it arrives. The guard is a hash of writer to "<sequence> <seconds> <memo>".
local GUARD_SECONDS = 30 * 24 * 3600

-- Returns true the first time, and records the batch. Call it after all checks and before the first write.
-- For a repeat it returns false, and the memo if this is the writer's latest batch.
local function first_delivery(guard, writer, sequence)
  local last, memo = string.match(redis.call('HGET', guard, writer) or '', '^(%d+) %d+ (.*)$')
  if last and tonumber(sequence) <= tonumber(last) then
    return false, last == sequence and memo or ''
  end
  local seconds = redis.call('TIME')[1]
  redis.call('HSET', guard, writer, sequence .. ' ' .. seconds .. ' ')
  if not last then
    -- Each new writer clears away a few that have long been silent.
    local sample = redis.call('HRANDFIELD', guard, 20, 'WITHVALUES')
    for i = 1, #sample, 2 do
      if seconds - string.match(sample[i + 1], '^%d+ (%d+)') > GUARD_SECONDS then
        redis.call('HDEL', guard, sample[i])
      end
    end
  end
  return true
end

-- Keeps a short text with the batch just recorded, for a repeat whose first reply was lost.
local function keep_memo(guard, writer, memo)
  redis.call('HSET', guard, writer, redis.call('HGET', guard, writer) .. memo)
end

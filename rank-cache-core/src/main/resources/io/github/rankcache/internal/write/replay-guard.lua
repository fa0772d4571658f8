-- Makes a writer's batches count once, however often they arrive. A writer sends one batch at a time.
--
-- The guard is a hash of writer to "<sequence> <seconds> <memo>": the last batch that was applied, when, and what its
-- script wants to say again if the reply was lost.
local GUARD_SECONDS = 30 * 24 * 3600

-- Returns the sequence number and memo of the writer's last batch, or nothing.
local function last_delivery(guard, writer)
  local sequence, memo = string.match(redis.call('HGET', guard, writer) or '', '^(%d+) %d+ (.*)$')
  return tonumber(sequence), memo
end

-- Each new writer clears away a few that have long been silent.
local function forget_silent_writers(guard, seconds)
  local sample = redis.call('HRANDFIELD', guard, 20, 'WITHVALUES')
  for i = 1, #sample, 2 do
    if seconds - string.match(sample[i + 1], '^%d+ (%d+)') > GUARD_SECONDS then
      redis.call('HDEL', guard, sample[i])
    end
  end
end

-- Returns true the first time, and records the batch. For a repeat it returns false and the batch's memo. Call it after
-- all checks and before the first write.
local function first_delivery(guard, writer, sequence)
  local last, memo = last_delivery(guard, writer)
  if last and tonumber(sequence) <= last then
    return false, tonumber(sequence) == last and memo or ''
  end
  local seconds = redis.call('TIME')[1]
  redis.call('HSET', guard, writer, sequence .. ' ' .. seconds .. ' ')
  if not last then
    forget_silent_writers(guard, seconds)
  end
  return true
end

-- Keeps a short text with the batch just recorded. Call it at most once.
local function keep_memo(guard, writer, memo)
  redis.call('HSET', guard, writer, redis.call('HGET', guard, writer) .. memo)
end

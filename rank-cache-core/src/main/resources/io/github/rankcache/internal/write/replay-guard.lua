-- Makes a writer's batches count once, however often they arrive. A writer sends one batch at a time.
--
-- The guard is a hash of writer to "<sequence> <seconds> <memo>": the last batch that was applied, when, and what its
-- script wants to say again if the reply was lost.
--
-- A script that fails keeps its earlier writes, so its batch can neither be applied again nor count as applied. The memo
-- is therefore UNFINISHED until the script that includes this file has returned, and a repeat that finds it so fails.
local GUARD_SECONDS = 30 * 24 * 3600
local UNFINISHED = '!'
local delivery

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
  if last == tonumber(sequence) and memo == UNFINISHED then
    error('an earlier attempt at this batch failed midway')
  elseif last and tonumber(sequence) <= last then
    return false, tonumber(sequence) == last and memo or ''
  end
  local seconds = redis.call('TIME')[1]
  delivery = {guard = guard, writer = writer, head = sequence .. ' ' .. seconds .. ' ', memo = ''}
  redis.call('HSET', guard, writer, delivery.head .. UNFINISHED)
  if not last then
    forget_silent_writers(guard, seconds)
  end
  return true
end

-- Keeps a short text with the batch just recorded.
local function keep_memo(memo)
  delivery.memo = memo
end

local function script()
--#rest
end

local result = script()
if delivery then
  redis.call('HSET', delivery.guard, delivery.writer, delivery.head .. delivery.memo)
end
return result

-- Takes back tasks whose lease has ended, and claims due ones, the earliest first. A repeat brings the same tasks.
-- KEYS: see queue.lua
-- ARGV: worker, sequence, claim, most tasks to claim, lease in ms, most attempts, most dead tasks to keep
-- Result: {the four counts, tasks given up, then for each task: id, payload, attempt}
--#include queue.lua
--#include ../../internal/write/replay-guard.lua
local PER_CALL = 32
local worker, sequence, claim, wanted = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local lease_end, max_attempts, max_dead = whole(now + ARGV[5]), tonumber(ARGV[6]), ARGV[7]

local given_up = 0
local expired = redis.call('ZRANGEBYSCORE', RUNNING, '-inf', '(' .. whole(now), 'WITHSCORES', 'LIMIT', 0, PER_CALL)
if #expired > 0 then
  -- A Redis that is out of memory refuses this. It refuses results too, so those tasks may well have succeeded.
  redis.call('HSET', DATA, 'format', FORMAT)
end
for i = 1, #expired, 2 do
  local id = expired[i]
  if release(id) then
    -- The node may have died before the handler began, so the last attempt earns one more. But only one, or a task
    -- that kills its node would go round for ever.
    if tonumber(redis.call('HGET', DATA, 'a:' .. id)) > max_attempts then
      give_up(id, max_dead)
      given_up = given_up + 1
    else
      redis.call('ZADD', DUE, expired[i + 1], id)
    end
  end
end

local tasks = {}
local due = redis.call('ZRANGEBYSCORE', DUE, '-inf', whole(now), 'LIMIT', 0, math.min(wanted, PER_CALL))
-- Polling an idle queue writes nothing.
if #due > 0 or redis.call('EXISTS', RUNNING) == 1 then
  local first, memo = first_delivery(GUARD, worker, sequence)
  if first then
    local ids, bytes = {}, 0
    for _, id in ipairs(due) do
      if bytes >= REPLY_BYTES then
        break
      end
      redis.call('ZREM', DUE, id)
      -- Only an eviction leaves an id without its payload.
      if redis.call('HEXISTS', DATA, 'p:' .. id) == 1 then
        redis.call('ZADD', RUNNING, lease_end, id)
        redis.call('HSET', DATA, 'c:' .. id, claim)
        redis.call('HINCRBY', DATA, 'a:' .. id, 1)
        ids[#ids + 1] = id
        bytes = bytes + append_task(tasks, id)
      end
    end
    keep_memo(cjson.encode(ids))
  elseif memo ~= '' then
    for _, id in ipairs(cjson.decode(memo)) do
      local state = redis.call('HMGET', DATA, 'c:' .. id, 'a:' .. id)
      if state[1] == claim and state[2] then
        redis.call('ZADD', RUNNING, lease_end, id)
        append_task(tasks, id)
      elseif state[1] == claim then
        -- Cancelled or replaced since, and the worker never began it.
        release(id)
      end
    end
  end
end

local reply = counts()
reply[5] = given_up
for i, value in ipairs(tasks) do
  reply[5 + i] = value
end
return reply

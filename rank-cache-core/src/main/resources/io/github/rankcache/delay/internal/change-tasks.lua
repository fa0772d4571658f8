-- Schedules and cancels tasks and ends their attempts, in order and once.
-- KEYS: see queue.lua
-- ARGV: writer, sequence, most dead tasks to keep; then for each change: kind, id, payload or claim, ms until due
-- Result: {a digit for each change, which is 1 if it cancelled a waiting task}
--#include queue.lua
--#include ../../internal/write/replay-guard.lua
local writer, sequence, max_dead = ARGV[1], ARGV[2], ARGV[3]

local first, memo = first_delivery(GUARD, writer, sequence)
if not first then
  return {memo}
end
if not format then
  redis.call('HSET', DATA, 'format', FORMAT)
end

local results = {}
for i = 4, #ARGV, 4 do
  local kind, id, text, delay = unpack(ARGV, i, i + 3)
  local due = whole(math.ceil(micros / 1000) + delay)
  local claim = redis.call('HGET', DATA, 'c:' .. id)
  local cancelled = 0
  if kind == 'SCHEDULE' then
    redis.call('ZREM', DEAD, id)
    redis.call('HDEL', DATA, 'a:' .. id)
    redis.call('HSET', DATA, 'p:' .. id, text)
    if claim then
      redis.call('HSET', DATA, 'n:' .. id, due)
    else
      redis.call('ZADD', DUE, due, id)
    end
  elseif kind == 'CANCEL' then
    cancelled = redis.call('ZREM', DUE, id) + redis.call('HDEL', DATA, 'n:' .. id)
    redis.call('ZREM', DEAD, id)
    forget(id)
  elseif claim == text and release(id) then
    if kind == 'COMPLETE' then
      forget(id)
    elseif kind == 'RETRY' then
      redis.call('ZADD', DUE, due, id)
    else
      give_up(id, max_dead)
    end
  end
  results[#results + 1] = cancelled
end

memo = table.concat(results)
keep_memo(memo)
return {memo}

-- What all scripts of a queue share. QueueKeys describes the keys.
--#include ../../internal/redis/time.lua
local DUE, RUNNING, DEAD, DATA, GUARD = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local FORMAT = '1'
-- A reply ends once its payloads reach this many bytes.
local REPLY_BYTES = 256 * 1024

local format = redis.call('HGET', DATA, 'format')
if format and format ~= FORMAT then
  return redis.error_reply('ERR the queue is stored in format ' .. format .. ', and this version knows ' .. FORMAT)
end

local micros = now_micros()
local now = math.floor(micros / 1000)

local function forget(id)
  redis.call('HDEL', DATA, 'p:' .. id, 'a:' .. id)
end

-- Ends an attempt. Returns true if its outcome matters: the task was neither cancelled nor scheduled again meanwhile.
local function release(id)
  local next_due = redis.call('HGET', DATA, 'n:' .. id)
  redis.call('ZREM', RUNNING, id)
  redis.call('HDEL', DATA, 'c:' .. id, 'n:' .. id)
  if next_due then
    redis.call('ZADD', DUE, next_due, id)
    return false
  end
  return redis.call('HEXISTS', DATA, 'p:' .. id) == 1
end

local function give_up(id, max_dead)
  -- No two have the same score, so that it can serve as a cursor.
  local newest = redis.call('ZRANGE', DEAD, -1, -1, 'WITHSCORES')[2] or 0
  redis.call('ZADD', DEAD, whole(math.max(micros, newest + 1)), id)
  -- Two at a time, which works off a lowered limit.
  for _ = 1, math.min(redis.call('ZCARD', DEAD) - max_dead, 2) do
    forget(redis.call('ZPOPMIN', DEAD)[1])
  end
end

-- Adds id, payload and attempt to a reply. Returns the payload's size.
local function append_task(reply, id)
  local task = redis.call('HMGET', DATA, 'p:' .. id, 'a:' .. id)
  local payload = task[1] or ''
  reply[#reply + 1] = id
  reply[#reply + 1] = payload
  reply[#reply + 1] = task[2] or 0
  return #payload
end

-- {waiting, running, dead, milliseconds until the first waiting task is due}
local function counts()
  local first = redis.call('ZRANGE', DUE, 0, 0, 'WITHSCORES')[2] or now
  return {redis.call('ZCARD', DUE), redis.call('ZCARD', RUNNING), redis.call('ZCARD', DEAD), first - now}
end

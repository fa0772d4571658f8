-- Reads the last pass of every check, or of one, after storing that if it is given. PassLog.java explains the hash.
-- KEYS: the hash
-- ARGV: the latest beat that the caller has seen; then optionally a check's name, and after that its pass
-- Result: {Redis's time in ms, field, value, ...}
--#include ../redis/time.lua
local log, seen, name, pass = KEYS[1], tonumber(ARGV[1]), ARGV[2], ARGV[3]
local now, beat = math.floor(now_micros() / 1000), tonumber(redis.call('HGET', log, 'beat') or 0)
if pass then
  -- Deleting first lets the script run on a Redis that is out of memory.
  redis.call('HDEL', log, name)
  redis.call('HSET', log, name, whole(now) .. ' ' .. pass)
end
if beat < seen then
  redis.pcall('HSET', log, 'lost', whole(now), 'beat', whole(now))
elseif math.abs(now - beat) >= 500 then
  redis.pcall('HSET', log, 'beat', whole(now))
end
local result = {whole(now)}
if name then
  for _, field in ipairs({name, 'beat', 'lost'}) do
    result[#result + 1], result[#result + 2] = field, redis.call('HGET', log, field) or ''
  end
else
  for i, text in ipairs(redis.call('HGETALL', log)) do
    result[1 + i] = text
  end
end
return result

-- Reads a board's layout, and notes that this node still wants its windows and its rules. A node with other rules than the
-- stored ones disputes those, and any node that has them answers.
-- KEYS: layout
-- ARGV: the fingerprint of this node's rules, window names
-- Result: {Redis's time in microseconds, field, value, ...}
--#include ../../../internal/redis/time.lua
local micros = now_micros()
-- A Redis that is out of memory refuses the pcalls, and must still be read and swept.
if redis.call('EXISTS', KEYS[1]) == 1 then
  if redis.call('HGET', KEYS[1], 'owner') == ARGV[1] then
    redis.pcall('HDEL', KEYS[1], 'disputed')
  else
    redis.pcall('HSETNX', KEYS[1], 'disputed', whole(micros))
  end
  for i = 2, #ARGV do
    if math.abs(micros / 1e6 - (redis.call('HGET', KEYS[1], 'wanted:' .. ARGV[i]) or 0)) > 3600 then
      redis.pcall('HSET', KEYS[1], 'wanted:' .. ARGV[i], whole(micros / 1e6))
    end
  end
end
return {whole(micros), unpack(redis.call('HGETALL', KEYS[1]))}

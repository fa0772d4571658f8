-- Sets how much longer a holder's lease lasts; 0 frees it.
-- KEYS: the hash of leases
-- ARGV: field, holder, milliseconds
-- Result: {1}, or {0} if the lease is no longer theirs
--#include ../redis/time.lua
local leases = KEYS[1]
local field, me, millis = ARGV[1], ARGV[2], ARGV[3]

local holder, token = string.match(redis.call('HGET', leases, field) or '', '(%S+) %d+ (%d+)')
if holder ~= me then
  return {0}
end
-- Deleting first lets the script run on a Redis that is out of memory.
redis.call('HDEL', leases, field)
if millis ~= '0' then
  redis.call('HSET', leases, field, holder .. ' ' .. whole(now_micros() / 1000 + millis) .. ' ' .. token)
end
return {1}

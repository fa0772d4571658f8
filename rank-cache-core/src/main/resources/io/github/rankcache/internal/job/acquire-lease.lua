-- Grants a lease unless someone else has it.
-- KEYS: the hash of leases
-- ARGV: field, holder, milliseconds
-- Result: {token}, or {} if it is taken
--#include ../redis/time.lua
local leases = KEYS[1]
local field, me, millis = ARGV[1], ARGV[2], ARGV[3]

local micros = now_micros()
local now = math.floor(micros / 1000)
local holder, expiry, token = string.match(redis.call('HGET', leases, field) or '', '(%S+) (%d+) (%d+)')
if holder and tonumber(expiry) > now then
  return holder == me and {token} or {}
end

-- Starting from the time keeps tokens growing when Redis comes back empty.
token = whole(math.max(micros, (redis.call('HGET', leases, 'token') or 0) + 1))
-- Deleting first lets the script run on a Redis that is out of memory.
redis.call('HDEL', leases, field)
redis.call('HSET', leases, 'format', 1, 'token', token, field, me .. ' ' .. whole(now + millis) .. ' ' .. token)

-- Each grant clears away a few that dead nodes left.
local sample = redis.call('HRANDFIELD', leases, 5, 'WITHVALUES')
for i = 1, #sample, 2 do
  local ends = string.match(sample[i + 1], '%S+ (%d+) ')
  if ends and tonumber(ends) < now then
    redis.call('HDEL', leases, sample[i])
  end
end
return {token}

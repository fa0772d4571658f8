-- Fails if Redis is full, or is so nearly full that background work must leave the rest to the host. Writes nothing.
-- KEYS: a key of ours that is never written
-- Result: {the bytes that may still be taken, as far as is known}
local write = redis.pcall('SET', KEYS[1], '', 'XX')
if write and string.find(write.err or '', 'OOM ') then
  return redis.error_reply("OOM command not allowed when used memory > 'maxmemory'")
end

local info = redis.pcall('INFO', 'memory')
local function field(name)
  return type(info) == 'string' and string.match(info, '\n' .. name .. ':([%w-]+)') or nil
end
local limit = tonumber(field('maxmemory'))
if not limit or limit == 0 then
  return {limit and 2 ^ 40 or 0}
end
local used = field('used_memory') - (field('mem_not_counted_for_evict') or 0)
local spare = limit - math.min(limit / 20, 64 * 2 ^ 20) - used
-- Under any other policy a Redis at its limit is healthy for as long as it has something to evict.
if spare < 0 and field('maxmemory_policy') == 'noeviction' then
  return redis.error_reply("OOM command not allowed when used memory is this close to 'maxmemory', as the rest is left to the application")
end
return {math.max(spare, 0)}

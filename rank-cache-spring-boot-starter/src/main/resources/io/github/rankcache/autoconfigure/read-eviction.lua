-- Reads how the server behaves when its memory is full. INFO works where CONFIG is disabled.
-- KEYS[1]  any key of ours; it only chooses the server
-- Returns the policy and the limit in bytes, or nothing if the server does not tell.
local info = redis.pcall('INFO', 'memory')
if type(info) ~= 'string' then
  return {}
end
local policy = string.match(info, '\nmaxmemory_policy:([%w-]+)')
local limit = string.match(info, '\nmaxmemory:(%d+)')
return policy and limit and {policy, limit} or {}

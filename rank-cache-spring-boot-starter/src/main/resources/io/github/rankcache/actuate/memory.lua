-- Estimates the memory of some keys.
-- Result: {how many of them exist, their bytes}
local keys, bytes = 0, 0
for _, key in ipairs(KEYS) do
  local used = redis.call('MEMORY', 'USAGE', key)
  if used then
    keys, bytes = keys + 1, bytes + used
  end
end
return {keys, bytes}

-- Reads values, and stops early once it has a few thousand parts. A key of another type, or one that holds another
-- key's value, reads as empty.
-- KEYS: index, data keys
-- ARGV: type, then for each key the parts that its entry keeps
-- Result: for each key that was read, the number of its parts and the parts
--#include ../keys/index.lua
local index, kind = KEYS[1], ARGV[1]

local function read(key)
  if kind == 'string' then
    local value = redis.pcall('GET', key)
    return type(value) == 'table' and value or {value or nil}
  elseif kind == 'list' then
    return redis.pcall('LRANGE', key, 0, -1)
  end
  return redis.pcall(kind == 'hash' and 'HGETALL' or 'SMEMBERS', key)
end

local function is_own(key, wanted)
  local _, state, _, detail = parse(redis.call('HGET', index, key))
  return is_stored(state) and is_about(detail, wanted)
end

local result = {}
for at = 2, #KEYS do
  local parts = (ARGV[at] == '' or is_own(KEYS[at], ARGV[at])) and read(KEYS[at]) or {}
  if parts.err and not string.find(parts.err, 'WRONGTYPE') then
    return parts
  end
  local size = #result + 1
  result[size] = #parts
  for i = 1, #parts do
    result[size + i] = parts[i]
  end
  if #result > 2000 then
    break
  end
end
return result

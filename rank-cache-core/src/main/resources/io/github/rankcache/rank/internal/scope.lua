-- What every script on a board's data starts with. KEYS[1] is the layout and ARGV[1] the version that the caller knows.
if redis.call('HGET', KEYS[1], 'version') ~= ARGV[1] then
  return {'stale'}
end

-- The rest of KEYS and ARGV are taken in order.
local key_at, arg_at = 1, 1
local function next_key()
  key_at = key_at + 1
  return KEYS[key_at]
end
local function next_arg()
  arg_at = arg_at + 1
  return ARGV[arg_at]
end
local function next_number()
  return tonumber(next_arg())
end
local function next_window_keys()
  local a, b, todo = KEYS[key_at + 1], KEYS[key_at + 2], KEYS[key_at + 3]
  key_at = key_at + 3
  return {a = a, b = b, todo = todo}
end

-- The member of the erased set for an id of a scope, or with '' for all of it.
local function erasure(scope, id)
  return #scope .. ':' .. scope .. id
end

-- Marks a change to the list of a scope's keys, for callers who read that list and then act on it.
local function touch(state)
  redis.call('HSET', state, 'rev', redis.call('HINCRBY', KEYS[1], 'changes', 1))
end

-- Reads "<slot> <from> <to>", and after that how far a window being built has come: "<source> <cursor>" or "ready".
local function parse_slot(text)
  if text then
    local slot, from, to, progress = string.match(text, '^(%a) (%S+) (%S+) ?(.*)$')
    return {slot = slot, from = tonumber(from), to = tonumber(to), head = slot .. ' ' .. from .. ' ' .. to, progress = progress}
  end
end

-- Makes the finished next window the one that is read.
local function promote(state, id, keys, coming)
  redis.call('UNLINK', coming.slot == 'a' and keys.b or keys.a)
  redis.call('HDEL', state, 'n:' .. id)
  redis.call('HSET', state, 'w:' .. id, coming.head)
  touch(state)
end

-- Makes some keys equal a reload's values. It writes nothing for a key that is equal already, and skips keys that
-- changed since the reload began, or that an earlier batch wrote.
-- This is where a preload spends its time, so the index is read and written once for the whole batch.
-- KEYS: index, data keys
-- ARGV: a JSON object, then each key's value (empty if there is no row). Times are in ms, and a TTL of 0 is none.
--   kind, generation, number: the type, the reload and this batch
--   heldOnly: true to add no key and renew no TTL
--   ttls, longestTtl: the times to live that the keys take in turn, and their upper limit
--   renewBelow: an unchanged key gets a new TTL if less than this is left
--   parts: by data key, the parts that its entry keeps, if any
-- Result: {} if a newer reload has taken over, or else {a letter for each key}
--#include ../keys/index.lua
--#include ../keys/write.lua
local WRITTEN, DELETED, REPEATED, KEPT = 'w', 'd', 'r', 'k'
local index, keys = KEYS[1], {unpack(KEYS, 2)}
local batch, values = cjson.decode(ARGV[1]), {unpack(ARGV, 2)}
local kind, current, ttls, now = batch.kind, batch.generation, batch.ttls, now_millis()

if floor_of(index) > current then
  return {}
end

local new_entries, size, forgotten = {}, 0, {}
local usual_entry = entry(current, 'r', expiry_of(batch.longestTtl, now), batch.number)

local function note(key, new_entry)
  local parts = batch.parts[key]
  new_entries[size + 1], new_entries[size + 2] = key, parts and new_entry .. ' ' .. parts or new_entry
  size = size + 2
end

local function holds(key, value)
  if kind == 'string' then
    return redis.pcall('GET', key) == value
  end
  local step = kind == 'hash' and 2 or 1
  if redis.pcall(({hash = 'HLEN', list = 'LLEN', set = 'SCARD'})[kind], key) ~= #value / step then
    return false
  end
  local stored = kind == 'list' and call('LRANGE', key, 0, -1)
  for i = 1, #value, step do
    if (kind == 'list' and stored[i] ~= value[i])
        or (kind == 'hash' and call('HGET', key, value[i]) ~= value[i + 1])
        or (kind == 'set' and call('SISMEMBER', key, value[i]) == 0) then
      return false
    end
  end
  return true
end

local function delete(key, found)
  if found.state == '' then
    return KEPT
  end
  forgotten[#forgotten + 1] = key
  return found.state ~= 'a' and call('UNLINK', key) == 1 and DELETED or KEPT
end

local function store(key, found, value, ttl)
  if not (found.stored and found.parts == batch.parts[key] and holds(key, value)) then
    write_value(key, kind, value, ttl)
    note(key, usual_entry)
    return WRITTEN
  end
  local left = call('PTTL', key)
  if ttl == '0' and left >= 0 then
    call('PERSIST', key)
    note(key, usual_entry)
  elseif ttl ~= '0' and (left < batch.renewBelow or left > tonumber(batch.longestTtl)) then
    call('PEXPIRE', key, ttl)
    note(key, usual_entry)
  end
  return KEPT
end

-- Adds no key, and makes none live longer. A key that was remembered as absent is loaded by its next reader.
local function update_if_held(key, found, value)
  if found.state == 'a' then
    forgotten[#forgotten + 1] = key
    return WRITTEN
  end
  local left = call('PTTL', key)
  if left == -2 or holds(key, value) then
    return KEPT
  end
  local ttl = left == -1 and '0' or string.format('%.0f', math.max(left, 1))
  write_value(key, kind, value, ttl)
  note(key, entry(current, 'r', expiry_of(ttl, now), batch.number))
  return WRITTEN
end

-- Most keys of a batch have the same entry, so each different one is parsed once.
local entries, parsed, outcomes = call('HMGET', index, unpack(keys)), {}, {}
for i = 1, #keys do
  local found = parsed[entries[i]]
  if not found then
    local generation, state, _, detail = parse(entries[i])
    found = {generation = generation, state = state, stored = is_stored(state),
             batch = string.match(detail, '^%d+'), parts = string.match(detail, '%[.*')}
    parsed[entries[i]] = found
  end
  if found.generation >= current then
    -- A batch that is sent again finds its own number.
    outcomes[i] = found.state ~= 'r' and KEPT or found.batch == batch.number and WRITTEN or REPEATED
  elseif values[i] == '' then
    outcomes[i] = delete(keys[i], found)
  elseif batch.heldOnly then
    outcomes[i] = update_if_held(keys[i], found, decode_value(kind, values[i]))
  else
    outcomes[i] = store(keys[i], found, decode_value(kind, values[i]), ttls[i % #ttls + 1])
  end
end
if #forgotten > 0 then
  call('HDEL', index, unpack(forgotten))
end
if size > 0 then
  call('HSET', index, unpack(new_entries, 1, size))
end
if #forgotten + size > 0 then
  raise_floor(index, current)
end
return {table.concat(outcomes)}

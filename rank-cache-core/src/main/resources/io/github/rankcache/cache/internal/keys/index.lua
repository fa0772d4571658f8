-- Functions on a cache's index, a hash of data key to "<generation> <state> <expiry> <detail>". See CacheKeys.
local NEVER = 1e15

-- The field that holds the oldest generation that may still write here. No data key is empty, so the name is free.
local FLOOR = ''

local function parse(entry)
  if not entry then
    return 0, '', 0, ''
  end
  local generation, state, expiry, detail = string.match(entry, '^(%d+) (%a) (%d+) ?(.*)$')
  return tonumber(generation), state, tonumber(expiry), detail
end

local function entry(generation, state, expiry, detail)
  return string.format('%.0f %s %.0f %s', generation, state, expiry, detail or '')
end

local function is_stored(state)
  return state == 'r' or state == 's'
end

-- Tells whether an entry is about the key with these parts, and not about another key with the same name.
local function is_about(detail, parts)
  return parts == (string.match(detail, '%[.*') or parts)
end

local function now_millis()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Returns when a value expires that is written now with this time to live in ms (0 for none).
local function expiry_of(ttl, now)
  return ttl == '0' and NEVER or now + ttl
end

local function floor_of(index)
  return tonumber(redis.call('HGET', index, FLOOR) or 0)
end

-- Keeps the reloads of earlier generations out of this index, in case one was paused.
local function raise_floor(index, generation)
  if floor_of(index) < tonumber(generation) then
    redis.call('HSET', index, FLOOR, string.format('%.0f', generation))
  end
end

-- Deletes the expired ones among some entries (field, value, field, value), and counts the absent rows that remain.
-- Entries from the generation "needed" on are kept, because a running reload must still see them.
local function delete_expired(index, entries, needed, now)
  local absent = 0
  for i = 1, #entries, 2 do
    if entries[i] ~= FLOOR then
      local generation, state, expiry = parse(entries[i + 1])
      if expiry < now and generation < needed then
        redis.call('HDEL', index, entries[i])
        if generation > 0 then
          -- The entry kept a paused reload from bringing back an old value.
          raise_floor(index, generation + 1)
        end
      elseif state == 'a' then
        absent = absent + 1
      end
    end
  end
  return absent
end

-- Cleans a random sample after a write, so that the index grows no faster than its entries expire.
local function prune(index, written, needed, now)
  delete_expired(index, redis.call('HRANDFIELD', index, math.min(4 + 4 * written, 200), 'WITHVALUES'), needed, now)
end

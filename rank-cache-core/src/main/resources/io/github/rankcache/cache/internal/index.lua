-- A cache's index is a hash of data key to "<generation> <state> <expiry> <detail>"; the Keys class explains it.
local NEVER = 1e15

-- The field that holds the newest generation seen here. No data key is empty.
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

local function now_millis()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Records a generation. Returns false if a newer one has been here, which fences a reload that was paused.
local function raise_floor(index, generation)
  local floor = redis.call('HGET', index, FLOOR)
  if not floor or tonumber(floor) < tonumber(generation) then
    redis.call('HSET', index, FLOOR, generation)
    return true
  end
  return floor == generation
end

-- Drops a few entries that have run out, so that the index follows the keys that exist.
-- Those from the generation "needed" on stay: a reload that is running must still see them.
local function prune(index, written, needed, now)
  local sample = redis.call('HRANDFIELD', index, math.min(4 + 4 * written, 200), 'WITHVALUES')
  for i = 1, #sample, 2 do
    if sample[i] ~= FLOOR then
      local generation, _, expiry = parse(sample[i + 1])
      if expiry < now and generation < tonumber(needed) then
        redis.call('HDEL', index, sample[i])
      end
    end
  end
end

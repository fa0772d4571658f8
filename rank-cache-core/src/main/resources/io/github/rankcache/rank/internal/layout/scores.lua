-- Arithmetic on stored values. A value is a number or, on a board with times, a table of a score and a time in milliseconds.
local floor, abs = math.floor, math.abs

-- Rounding to six decimals after each step keeps sums exact.
local function add_exactly(a, b)
  local sum = a + b
  return (sum % 1 == 0 or abs(sum) >= 9e9) and sum or floor(sum * 1e6 + 0.5) / 1e6
end

local function plain_combiner(mode)
  if mode == 'decay' then
    -- A value that has faded, or is only rounding error, is 0.
    return function(a, b)
      local sum = a + b
      return (abs(sum) < 5e-7 or abs(sum) < abs(b) * 1e-9) and 0 or sum
    end
  end
  return mode == 'min' and math.min or add_exactly
end

-- The time of a sum is that of its newest positive event, or 0. That of a best value is when it was first reached.
-- Of two latest values for the same time, the one that came second counts.
local function timed_combiner(mode)
  return function(a, b)
    if mode == 'sum' then
      return {score = add_exactly(a.score, b.score), time = math.max(a.time, b.time)}
    elseif mode == 'min' then
      return (a.score < b.score or (a.score == b.score and a.time < b.time)) and a or b
    end
    return a.time > b.time and a or b
  end
end

local function parse_timed(text)
  local score, time = string.match(text, '^(%S+) (%d+)$')
  return {score = tonumber(score), time = tonumber(time)}
end

-- Returns how values are read and combined. The mode is 'sum', 'min', 'latest' or 'decay'; ties are 'shared' or 'first'.
local function rule_of(mode, ties)
  local timed = mode == 'latest' or ties == 'first'
  return {mode = mode, timed = timed, first = ties == 'first', adds = mode == 'sum' or mode == 'decay',
    parse = timed and parse_timed or tonumber, combine = timed and timed_combiner(mode) or plain_combiner(mode)}
end

-- Combines a value with an earlier one, which may be missing.
local function combined(rule, old, value)
  if old or rule.mode == 'decay' then
    return rule.combine(old or 0, value)
  end
  return value
end

-- Returns a value as a hash holds it, or false if there is nothing to keep. A sum of 0 is kept only for its time.
local function stored_form(rule, value)
  if not value or not rule.timed then
    return not (value == 0 and rule.adds) and value
  end
  return not (rule.adds and value.score == 0 and value.time == 0) and string.format('%.17g %.0f', value.score, value.time)
end

local function stored_text(rule, value)
  local stored = stored_form(rule, value)
  return type(stored) == 'number' and string.format('%.17g', stored) or stored
end

-- Tells whether two values, which may be missing, need no correction. Target.java compares likewise.
local function is_same(rule, a, b)
  if rule.mode == 'decay' and b and b ~= 0 then
    return abs((a or 0) - b) <= 2e-6 + 1e-7 * abs(b)
  end
  return (stored_form(rule, a) or false) == (stored_form(rule, b) or false)
end

local function read_values(key, is_hash, rule, ids)
  local values = redis.call(is_hash and 'HMGET' or 'ZMSCORE', key, unpack(ids))
  for i = 1, #ids do
    values[i] = values[i] and rule.parse(values[i])
  end
  return values
end

-- Sets the values of distinct ids in a hash or a sorted set. Returns the ids that have nothing left, if any.
local function store(key, is_hash, rule, ids, values)
  local pairs, size, gone = {}, 0, nil
  local id_at, value_at = is_hash and 1 or 2, is_hash and 2 or 1
  local timed = rule.timed
  for i = 1, #ids do
    local value = values[i]
    if timed or value == 0 then
      value = stored_form(rule, value)
    end
    if value then
      pairs[size + id_at], pairs[size + value_at] = ids[i], value
      size = size + 2
    else
      gone = gone or {}
      gone[#gone + 1] = ids[i]
    end
  end
  if size > 0 then
    redis.call(is_hash and 'HSET' or 'ZADD', key, unpack(pairs, 1, size))
  end
  if gone then
    redis.call(is_hash and 'HDEL' or 'ZREM', key, unpack(gone))
  end
  return gone
end

-- Combines values with those already stored, and returns as store does.
local function merge(key, is_hash, rule, ids, values)
  if #ids == 0 then
    return nil
  end
  local merged = redis.call(is_hash and 'HMGET' or 'ZMSCORE', key, unpack(ids))
  local parse, combine = rule.parse, rule.combine
  for i = 1, #ids do
    local old = merged[i]
    merged[i] = old and combine(parse(old), values[i]) or combined(rule, nil, values[i])
  end
  return store(key, is_hash, rule, ids, merged)
end

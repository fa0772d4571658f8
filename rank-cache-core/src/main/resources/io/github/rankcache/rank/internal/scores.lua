-- Arithmetic on stored values. A mode is 'sum', 'min' or 'decay'.
local floor, abs = math.floor, math.abs

-- Rounding to six decimals after each step keeps sums exact. A decayed value that has faded, or is only rounding error, is 0.
local function combine(mode, a, b)
  if mode == 'min' then
    return a < b and a or b
  end
  local sum = a + b
  if mode == 'decay' then
    return (abs(sum) < 5e-7 or abs(sum) < abs(b) * 1e-9) and 0 or sum
  end
  return (sum % 1 == 0 or abs(sum) >= 9e9) and sum or floor(sum * 1e6 + 0.5) / 1e6
end

-- Sets the values of distinct ids in a bucket (a hash) or a window. An id that adds up to 0 leaves; those are returned.
local function store(key, is_bucket, mode, ids, values)
  local pairs, size, gone = {}, 0, nil
  local id_at, value_at = is_bucket and 1 or 2, is_bucket and 2 or 1
  for i = 1, #ids do
    if values[i] == 0 and mode ~= 'min' then
      gone = gone or {}
      gone[#gone + 1] = ids[i]
    else
      pairs[size + id_at], pairs[size + value_at] = ids[i], values[i]
      size = size + 2
    end
  end
  if size > 0 then
    redis.call(is_bucket and 'HSET' or 'ZADD', key, unpack(pairs, 1, size))
  end
  if gone then
    redis.call(is_bucket and 'HDEL' or 'ZREM', key, unpack(gone))
  end
  return gone
end

-- Combines values with those already stored.
local function merge(key, is_bucket, mode, ids, values)
  if #ids == 0 then
    return nil
  end
  local merged = redis.call(is_bucket and 'HMGET' or 'ZMSCORE', key, unpack(ids))
  for i = 1, #ids do
    local old = merged[i]
    if old or mode == 'decay' then
      merged[i] = combine(mode, tonumber(old or 0), values[i])
    else
      merged[i] = values[i]
    end
  end
  return store(key, is_bucket, mode, ids, merged)
end

-- Writes to one slot of a window. Its sorted set holds the ids that take a rank. Its side hash holds the hidden ids and, on a
-- board with times, all others too. Each function returns the ids that left one of the two keys, if any.

-- With ties: first, the time comes before the id, so that Redis orders equal scores by it.
local function member_of(rule, id, value)
  return rule.first and string.format('%013.0f', value.time) .. id or id
end

local function call_with(command, key, arguments)
  if #arguments > 0 then
    redis.call(command, key, unpack(arguments))
  end
end

-- Gives each id the value change(index, its old value), and puts it where it now belongs.
local function update_slot(slot, rule, ids, change)
  if #ids == 0 then
    return nil
  end
  local on_side = redis.call('HMGET', slot.side, unpack(ids))
  local ranked = rule.timed and {} or redis.call('ZMSCORE', slot.ranked, unpack(ids))
  local hidden = hides > 0 and redis.call('HMGET', hidden_key, unpack(ids)) or {}
  local zrem, hdel, zadd, hset, left = {}, {}, {}, {}, {}
  for i, id in ipairs(ids) do
    local text = on_side[i] or ranked[i]
    local old = text and rule.parse(text)
    local new = change(i, old)
    local stored = stored_form(rule, new)
    local score = stored and (rule.timed and new.score or new)
    local member = stored and not hidden[i] and not (rule.adds and score == 0) and member_of(rule, id, new)
    local old_member = old and member_of(rule, id, old)
    local to_side = stored and (rule.timed or hidden[i])
    if old_member and old_member ~= member then
      zrem[#zrem + 1] = old_member
    end
    if member then
      local size = #zadd
      zadd[size + 1], zadd[size + 2] = score, member
    end
    if to_side and on_side[i] ~= stored then
      local size = #hset
      hset[size + 1], hset[size + 2] = id, stored
    elseif on_side[i] and not to_side then
      hdel[#hdel + 1] = id
    end
    if (on_side[i] and not to_side) or (ranked[i] and not member) then
      left[#left + 1] = id
    end
  end
  call_with('ZREM', slot.ranked, zrem)
  call_with('HDEL', slot.side, hdel)
  call_with('ZADD', slot.ranked, zadd)
  call_with('HSET', slot.side, hset)
  return #left > 0 and left or nil
end

local function read_slot(slot, rule, ids)
  local values, ranked = read_values(slot.side, true, rule, ids), rule.timed and {} or read_values(slot.ranked, false, rule, ids)
  for i = 1, #ids do
    values[i] = values[i] or ranked[i] or false
  end
  return values
end

-- Sets values. An id with no value is taken out.
local function store_in_slot(slot, rule, ids, values)
  if hides == 0 and not rule.timed then
    return store(slot.ranked, false, rule, ids, values)
  end
  return update_slot(slot, rule, ids, function(i) return values[i] end)
end

local function merge_into_slot(slot, rule, ids, values)
  if hides == 0 and not rule.timed then
    return merge(slot.ranked, false, rule, ids, values)
  end
  return update_slot(slot, rule, ids, function(i, old) return combined(rule, old, values[i]) end)
end

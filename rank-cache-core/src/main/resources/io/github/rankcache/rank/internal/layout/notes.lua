-- Notes of recent points: a hash of "<scope's prefix><id>" to ";<key>=<value>;<key>=<value>". A key begins with a second.

-- Returns where the entry of a key begins and ends in a note, and its value if it is there.
local function find_entry(note, key)
  local first, equals = string.find(note, ';' .. key .. '=', 1, true)
  if not first then
    return #note + 1, #note
  end
  local last = (string.find(note, ';', equals, true) or #note + 1) - 1
  return first, last, string.sub(note, equals + 1, last)
end

local function without_entries_before(note, second)
  return (string.gsub(note, ';(%d+)[^;]*', function(at) return tonumber(at) < second and '' end))
end

local function store_notes(key, fields, notes)
  local kept, gone = {}, {}
  for i, field in ipairs(fields) do
    if notes[i] == '' then
      gone[#gone + 1] = field
    else
      local size = #kept
      kept[size + 1], kept[size + 2] = field, notes[i]
    end
  end
  if #gone > 0 then
    redis.call('HDEL', key, unpack(gone))
  end
  if #kept > 0 then
    redis.call('HSET', key, unpack(kept))
  end
end

local function read_notes(key, scope, ids)
  local fields = {}
  for i = 1, #ids do
    fields[i] = scope.prefix .. ids[i]
  end
  return redis.call('HMGET', key, unpack(fields)), fields
end

-- Applies a batch of views once. They are all of one shard, and of one time as the notes tell times apart.
-- KEYS: the replay guard, state, pending, days, own state, own pending, recent, arrivals; each id's cached total; with unique visitors, each visit's estimate;
--   under once-per, the keys of marks.lua
-- ARGV: the eight values below; each id, its amount that is sure to count, and the negative part of that without its
--   sign (-1 if no query is followed); each visit's id and, with unique visitors,
--   its visitor; under once-per, the arguments of marks.lua
-- Result: {the number of views added; the number given up; the writer's last batch before this one, or 0; the time;
--   since when views wait}, or {} for a repeat
--#include ../layout/state.lua
--#include ../layout/days.lua
--#include ../layout/recent.lua
--#include ../../../internal/write/replay-guard.lua
--#include marks.lua
-- The shard's own keys are the same two, except for a counter that has no store and feeds boards.
local guard, state, pending, days, own_state, own_pending, recent, arrivals = unpack(KEYS, 1, 8)
local writer, sequence = ARGV[1], ARGV[2]
local time = ARGV[3] ~= '' and ARGV[3] -- only with a daily table or boards
local age = tonumber(ARGV[4]) -- for a retry, the microseconds since the first attempt
local has_ledger = ARGV[5] == '1'
local unique = ARGV[6] == '1'
local id_count, visit_count = tonumber(ARGV[7]), tonumber(ARGV[8])

local visit_width = unique and 2 or 1
local keys_before_visits, args_before_visits = 8 + id_count, 8 + 3 * id_count
local mark_keys = {unpack(KEYS, keys_before_visits + (unique and visit_count or 0) + 1)}
local mark_args = {unpack(ARGV, args_before_visits + visit_width * visit_count + 1)}

-- Notes the time of new views. If they are the id's only pending ones, any earlier note is out of date, unless its
-- amounts have cancelled out.
local function note_time(id, views, all_pending)
  local note = redis.call('HGET', days, id)
  local is_current = note and (all_pending ~= views or is_reset(note) or string.find(note, ':-', 1, true))
  redis.call('HSET', days, id, add_to_note(is_current and note, time, views))
end

local previous = last_delivery(guard, writer)
if not first_delivery(guard, writer, sequence) then
  return {}
end

-- Redis may have lost an earlier attempt, after a sync had taken it.
local first_sent = age > 0 and now_micros() - age
local in_doubt = first_sent and first_sent <= tonumber(redis.call('HGET', state, 'in_sql_until') or 0)
local verdicts = #mark_keys > 0 and judge_visits(visit_count, mark_keys, mark_args)

-- A visitor is added only together with a view, because the sync of that view removes the estimate if the id has no row.
local counted_visits = {}
for i = 1, visit_count do
  if not verdicts or verdicts[i] then
    local at = args_before_visits + visit_width * (i - 1)
    local id = ARGV[at + 1]
    counted_visits[id] = verdicts and (counted_visits[id] or 0) + 1
    if unique and not in_doubt then
      redis.call('PFADD', KEYS[keys_before_visits + i], ARGV[at + 2])
    end
  end
end

local totals, added, amounts = redis.call('MGET', unpack(KEYS, 9, 8 + id_count)), 0, {}
for i = 1, id_count do
  local id, total = ARGV[6 + 3 * i], KEYS[8 + i]
  local views = ARGV[7 + 3 * i] + (counted_visits[id] or 0)
  added = added + views
  if ARGV[8 + 3 * i] ~= '-1' then
    redis.call('HINCRBY', arrivals, '+' .. id, whole(views + ARGV[8 + 3 * i]))
    redis.call('HINCRBY', arrivals, '-' .. id, ARGV[8 + 3 * i])
  end
  if views ~= 0 and not in_doubt then
    local text = string.format('%d', views)
    local all_pending = redis.call('HINCRBY', pending, id, text)
    amounts[id] = text
    if time then
      note_time(id, views, all_pending)
    end
    if own_pending ~= pending then
      redis.call('HINCRBY', own_pending, id, text)
    end
    if totals[i] == NO_ROW then
      redis.call('DEL', total)
    elseif totals[i] then
      redis.call('INCRBY', total, text)
    end
  end
end

if next(amounts) then
  if own_state ~= state then
    redis.call('HINCRBY', own_state, 'unsynced', whole(added))
  end
  local unsynced = redis.call('HINCRBY', state, 'unsynced', whole(added))
  if unsynced == added then
    open_state(state)
  end
  if unsynced >= MANY_FIELDS and unsynced - added < MANY_FIELDS then
    stop_packing(pending)
    if time then
      stop_packing(days)
    end
  end
end

local now, since = now_micros(), redis.call('HGET', state, 'since')
if next(amounts) then
  local sent = whole(first_sent or now)
  if not since or (first_sent and since - first_sent > 0) then
    since = sent
    redis.call('HSET', state, 'since', since)
  end
  if has_ledger then
    add_recent(recent, {sent = sent, time = time, amounts = amounts})
  end
end
return {in_doubt and 0 or added, in_doubt and added or 0, previous or 0, whole(now), since or 0}

-- Applies a batch of views once. They are all of one shard, and of one time as the notes tell times apart.
-- KEYS: the replay guard, state, pending, days, own state, own pending; each id's cached total; with unique visitors, each visit's estimate;
--   under once-per, the keys of marks.lua
-- ARGV: the eight values below; each id, and its views that are sure to count; each visit's id and, with unique visitors,
--   its visitor; under once-per, the arguments of marks.lua
-- Result: {the number of views given up}
--#include ../layout/state.lua
--#include ../layout/days.lua
--#include ../../../internal/write/replay-guard.lua
--#include marks.lua
-- The shard's own keys are the same two, except for a counter that has no store and feeds boards.
local guard, state, pending, days, own_state, own_pending = unpack(KEYS, 1, 6)
local writer, sequence = ARGV[1], ARGV[2]
local time = ARGV[3] ~= '' and ARGV[3] -- only with a daily table or boards
local age = tonumber(ARGV[4]) -- for a retry, the microseconds since the first attempt
local last_claim = tonumber(ARGV[5]) -- for a retry, when the last batch that SQL has was claimed
local unique = ARGV[6] == '1'
local id_count, visit_count = tonumber(ARGV[7]), tonumber(ARGV[8])

local visit_width = unique and 2 or 1
local keys_before_visits, args_before_visits = 6 + id_count, 8 + 2 * id_count
local mark_keys = {unpack(KEYS, keys_before_visits + (unique and visit_count or 0) + 1)}
local mark_args = {unpack(ARGV, args_before_visits + visit_width * visit_count + 1)}

-- True for a retry whose first attempt may be in SQL: since that attempt, a sync ran and Redis lost the guard.
local function may_be_in_sql()
  local first_sent = age > 0 and now_micros() - age
  return first_sent and last_claim > first_sent and tonumber(open_state(state).epoch) > first_sent
end

-- Notes the time of new views. If they are the id's only pending ones, any earlier note is out of date.
local function note_time(id, views, all_pending)
  redis.call('HSET', days, id, add_to_note(all_pending ~= views and redis.call('HGET', days, id), time, views))
end

if not first_delivery(guard, writer, sequence) then
  return {0}
end
local in_doubt = may_be_in_sql()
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

local totals, added = redis.call('MGET', unpack(KEYS, 7, 6 + id_count)), 0
for i = 1, id_count do
  local id, total = ARGV[7 + 2 * i], KEYS[6 + i]
  local views = ARGV[8 + 2 * i] + (counted_visits[id] or 0)
  added = added + views
  if views ~= 0 and not in_doubt then
    local text = string.format('%d', views)
    local all_pending = redis.call('HINCRBY', pending, id, text)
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
if in_doubt or added == 0 then
  return {added}
end

if own_state ~= state then
  redis.call('HINCRBY', own_state, 'unsynced', whole(added))
end
local unsynced = redis.call('HINCRBY', state, 'unsynced', whole(added))
if unsynced == added then
  open_state(state)
  redis.call('HSETNX', state, 'since', whole(now_micros()))
end
if unsynced >= MANY_FIELDS and unsynced - added < MANY_FIELDS then
  stop_packing(pending)
  if time then
    stop_packing(days)
  end
end
return {0}

-- Applies a batch of views once. They are all of one shard and one day.
-- KEYS: the replay guard, state, pending, days; each id's cached total; with unique visitors, each visit's estimate;
--   under once-per, the keys of marks.lua
-- ARGV: the eight values below; each id, and its views that are sure to count; each visit's id and, with unique visitors,
--   its visitor; under once-per, the arguments of marks.lua
-- Result: {what marks.lua says of each visit, with spaces between; the number of views given up}
--#include ../layout/state.lua
--#include ../layout/days.lua
--#include ../../../internal/write/replay-guard.lua
--#include marks.lua
local guard, state, pending, days = unpack(KEYS, 1, 4)
local writer, sequence = ARGV[1], ARGV[2]
local day = ARGV[3] ~= '' and ARGV[3] -- only with a daily table
local age = tonumber(ARGV[4]) -- for a retry, the microseconds since the first attempt
local last_claim = tonumber(ARGV[5]) -- for a retry, when the last batch that SQL has was claimed
local unique = ARGV[6] == '1'
local id_count, visit_count = tonumber(ARGV[7]), tonumber(ARGV[8])

local visit_width = unique and 2 or 1
local keys_before_visits, args_before_visits = 4 + id_count, 8 + 2 * id_count
local mark_keys = {unpack(KEYS, keys_before_visits + (unique and visit_count or 0) + 1)}
local mark_args = {unpack(ARGV, args_before_visits + visit_width * visit_count + 1)}

-- True for a retry whose first attempt may be in SQL: since that attempt, a sync ran and Redis lost the guard.
local function may_be_in_sql()
  local first_sent = age > 0 and now_micros() - age
  return first_sent and last_claim > first_sent and tonumber(open_state(state).epoch) > first_sent
end

-- Notes the day of new views. If they are the id's only pending ones, any earlier note is out of date.
local function note_day(id, views, all_pending)
  local note = all_pending ~= views and redis.call('HGET', days, id)
  local new = day .. ':' .. whole(views)
  redis.call('HSET', days, id, note and combine_notes(note, new) or new)
end

local first, memo = first_delivery(guard, writer, sequence)
if not first then
  return {memo, 0}
end
local in_doubt = may_be_in_sql()
local verdicts = #mark_keys > 0 and judge_visits(visit_count, mark_keys, mark_args)
memo = verdicts and table.concat(verdicts, ' ') or ''
if verdicts then
  keep_memo(guard, writer, memo)
end

-- A visitor is added only together with a view, because the sync of that view removes the estimate if the id has no row.
local counted_visits = {}
for i = 1, visit_count do
  if not verdicts or verdicts[i] > 0 then
    local at = args_before_visits + visit_width * (i - 1)
    local id = ARGV[at + 1]
    counted_visits[id] = verdicts and (counted_visits[id] or 0) + 1
    if unique and not in_doubt then
      redis.call('PFADD', KEYS[keys_before_visits + i], ARGV[at + 2])
    end
  end
end

local totals, added = redis.call('MGET', unpack(KEYS, 5, 4 + id_count)), 0
for i = 1, id_count do
  local id, total = ARGV[7 + 2 * i], KEYS[4 + i]
  local views = ARGV[8 + 2 * i] + (counted_visits[id] or 0)
  added = added + views
  if views ~= 0 and not in_doubt then
    local text = string.format('%d', views)
    local all_pending = redis.call('HINCRBY', pending, id, text)
    if day then
      note_day(id, views, all_pending)
    end
    if totals[i] == NO_ROW then
      redis.call('DEL', total)
    elseif totals[i] then
      redis.call('INCRBY', total, text)
    end
  end
end
if in_doubt or added == 0 then
  return {memo, added}
end

local unsynced = redis.call('HINCRBY', state, 'unsynced', whole(added))
if unsynced == added then
  open_state(state)
  redis.call('HSETNX', state, 'since', whole(now_micros()))
end
if unsynced >= MANY_FIELDS and unsynced - added < MANY_FIELDS then
  stop_packing(pending)
  if day then
    stop_packing(days)
  end
end
return {memo, 0}

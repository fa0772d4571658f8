-- Notes of the days on which views were recorded, in the form that DayNotes.java explains.

-- Returns a note with the amounts of another added. Either may be false.
local function combine_notes(note, other)
  local views, parts = {}, {}
  for day, count in string.gmatch(note or '', '(-?%d+):(-?%d+)') do
    views[day] = tonumber(count)
  end
  for day, count in string.gmatch(other or '', '(-?%d+):(-?%d+)') do
    views[day] = (views[day] or 0) + count
  end
  for day, count in pairs(views) do
    if count ~= 0 then
      parts[#parts + 1] = day .. ':' .. whole(count)
    end
  end
  return table.concat(parts, ' ')
end

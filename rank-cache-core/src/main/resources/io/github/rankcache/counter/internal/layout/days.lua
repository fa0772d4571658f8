-- Notes of when views were recorded, in the form that DayNotes.java explains.

-- Returns a note, which may be false, with an amount added at one time. It does not parse the note, which can be long.
local function add_to_note(note, time, amount)
  local padded = ' ' .. (note or '') .. ' '
  local first, colon = string.find(padded, ' ' .. time .. ':', 1, true)
  if not first then
    return (note and note .. ' ' or '') .. time .. ':' .. whole(amount)
  end
  local space = string.find(padded, ' ', colon, true)
  return string.sub(padded, 2, colon) .. whole(string.sub(padded, colon + 1, space - 1) + amount) .. string.sub(padded, space, -2)
end

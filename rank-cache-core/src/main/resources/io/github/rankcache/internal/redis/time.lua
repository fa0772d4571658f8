-- Redis's own clock in microseconds, which all nodes agree on.
local function now_micros()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

-- A whole number as text; tostring and ".." keep only 14 digits.
local function whole(number)
  return string.format('%.0f', number)
end

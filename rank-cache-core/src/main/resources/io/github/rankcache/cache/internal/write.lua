-- A value travels in ARGV as: time to live in ms (0 for none), the number of parts, the parts.
local ADD = {hash = 'HSET', list = 'RPUSH', set = 'SADD'}
local ARGV, call = ARGV, redis.call

-- Returns the position after the value that starts at ARGV[at].
local function after_value(at)
  local parts = ARGV[at + 1]
  return at + 2 + (parts == '1' and 1 or parts)
end

-- Replaces a key, of whatever type, with the value that starts at ARGV[at].
local function write_value(key, kind, at)
  local ttl = ARGV[at]
  if kind == 'string' then
    if ttl == '0' then
      call('SET', key, ARGV[at + 2])
    else
      call('SET', key, ARGV[at + 2], 'PX', ttl)
    end
    return
  end
  call('UNLINK', key)
  local last = after_value(at) - 1
  for from = at + 2, last, 1000 do
    call(ADD[kind], key, unpack(ARGV, from, math.min(from + 999, last)))
  end
  if ttl ~= '0' then
    call('PEXPIRE', key, ttl)
  end
end

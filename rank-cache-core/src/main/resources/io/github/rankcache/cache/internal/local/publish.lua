-- Sends messages to all nodes.
-- KEYS: any key, which only chooses the server
-- ARGV: channel, then messages
-- Result: {}
local channel, messages = ARGV[1], {unpack(ARGV, 2)}

for _, message in ipairs(messages) do
  redis.call('PUBLISH', channel, message)
end
return {}

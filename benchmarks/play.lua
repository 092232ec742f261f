-- A wrk script that plays whole games by halving.
-- Its first argument, unless empty, is a file of "<player id> <token>" lines, who take turns.
-- A second names the path that starts a game. With a third, a status, it only posts to that
-- path, and expects that status or a 200.

local guesses, tokens, token_of, turn = {}, {}, {}, 0
local path, only_status
local BODIES = { ["/games"] = '{"difficulty":"easy"}', ["/daily"] = "{}" }
wins, failures = 0, 0

local function post(path, body, token)
  local headers = { ["Content-Type"] = "application/json", ["Origin"] = "http://frontend.test" }
  headers["Authorization"] = token and "Bearer " .. token
  return wrk.format("POST", path, headers, body)
end

function init(args)
  path, only_status = args[2] or "/games", tonumber(args[3] or "")
  if args[1] ~= "" then
    for line in io.lines(args[1]) do
      local id, token = line:match("(%S+) (%S+)")
      tokens[#tokens + 1], token_of[id] = token, token
    end
  end
end

-- wrk keeps no state for a connection, so each response leaves its next guess for whichever is free.
function request()
  if #guesses > 0 then
    return table.remove(guesses)
  end
  turn = turn % math.max(#tokens, 1) + 1
  return post(path, BODIES[path] or '{"guess":1}', tokens[turn])
end

function response(status, _, body)
  if only_status then
    failures = failures + ((status == only_status or status == 200) and 0 or 1)
  elseif status ~= 201 and not body:find('"counted":true', 1, true) then
    failures = failures + 1
  elseif body:find('"status":"won"', 1, true) then
    wins = wins + 1
  else
    local low, high = body:match('"remaining":{"min":(%d+),"max":(%d+)')
    guesses[#guesses + 1] = post(
      "/games/" .. body:match('"id":"(%x+)"') .. "/guesses",
      '{"guess":' .. math.floor((low + high) / 2) .. "}",
      token_of[body:match('"player":{"id":"(%x+)"') or ""]
    )
  end
end

local thread

function setup(only)
  thread = only
end

function done(summary, latency)
  local lost = summary.errors
  print(string.format(
    '{"requests":%d,"seconds":%f,"wins":%d,"errors":%d,"p50_ms":%f,"p99_ms":%f}',
    summary.requests,
    summary.duration / 1e6,
    thread:get("wins"),
    thread:get("failures") + lost.connect + lost.read + lost.write + lost.timeout,
    latency:percentile(50) / 1000,
    latency:percentile(99) / 1000
  ))
end

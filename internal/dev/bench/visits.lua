-- wrk requests the paths in a file, one a line, in order. With "once" it stops at the end of
-- the file, and otherwise starts again.
local ffi = require("ffi")
ffi.cdef("int getpid(); int kill(int, int); unsigned sleep(unsigned);")

local requests, count, sent, once, idle = {}, 0, -1, false, nil

function init(args)
  local formatted = {}
  for path in io.lines(args[1]) do
    formatted[path] = formatted[path] or wrk.format("GET", path)
    count = count + 1
    requests[count] = formatted[path]
  end
  once = args[2] == "once"
  idle = wrk.format("GET", "/readyz")
end

function request()
  sent = sent + 1
  -- wrk calls this once before it starts, to check the script.
  if sent == 0 then return idle end
  if not once or sent <= count then return requests[(sent - 1) % count + 1] end
  if sent == count + 1 then
    -- A stop would abandon the lookups under way, so they get a second to finish.
    ffi.C.sleep(1)
    ffi.C.kill(ffi.C.getpid(), 2)
  end
  return idle
end

function done(summary)
  local e = summary.errors
  io.write(string.format("RESULT %d %d %d\n", summary.requests, summary.duration, e.connect + e.read + e.write + e.status + e.timeout))
end

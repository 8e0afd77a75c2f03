-- What a user does in the project of `docket init`. Prints what Neovim then shows, as JSON.
local seen = {}

local function wait(what, condition)
  assert(vim.wait(120000, condition, 50), "Timed out waiting for " .. what)
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, "No " .. pattern)
end

local function current_line()
  return vim.trim(vim.api.nvim_get_current_line())
end

local function session()
  vim.cmd.edit("support.yaml")
  wait("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

  vim.cmd([[%s/Not a refund: {text}/🎉 {txet}/]])
  wait("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  seen.underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]

  go_to("txet")
  vim.lsp.buf.code_action({ apply = true })
  wait("the fix", function() return #vim.diagnostic.get(0) == 0 end)
  seen.fixed = current_line()

  go_to([[assert: reply\.\zslength]])
  local position = vim.lsp.util.make_position_params(0, "utf-16")
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/completion", position, 120000))
  seen.completions = vim.tbl_map(function(item) return item.label end, reply.result)

  go_to([[result: "{\zsreply]])
  vim.lsp.buf.hover()
  wait("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
  local window = vim.b.lsp_floating_preview
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
  vim.api.nvim_win_close(window, true)

  vim.lsp.buf.definition()
  wait("the definition", function() return not current_line():find("result") end)
  seen.definition = current_line()

  vim.lsp.buf.rename("answer")
  wait("the rename", function() return current_line() == "label: answer" end)
  vim.cmd("silent wall")
end

local ok, problem = pcall(session)
io.stdout:write(vim.json.encode(ok and seen or { problem = problem }))
vim.cmd("qall!")

-- Run by NeovimTest.cpp on a copy of examples/mlp.mlir, with the set-up of docs/editors.md.

local limit = 60000

local function wait_for(what, condition)
  assert(vim.wait(limit, condition, 10), "gave up waiting for " .. what)
end

local function buffer_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function go_to(pattern)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(pattern) > 0, "the example has no " .. pattern)
end

vim.cmd.edit(arg[1])
local script = vim.api.nvim_get_current_buf()
wait_for("the server", function()
  return #vim.lsp.get_clients({ bufnr = script }) == 1
end)
local client = vim.lsp.get_clients({ bufnr = script })[1]

wait_for("inlay hints from the run", function()
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = script })):any(function(hint)
    return vim.inspect(hint.inlay_hint.label):find("linalg.matmul", 1, true) ~= nil
  end)
end)
assert(#vim.diagnostic.get(script, { severity = vim.diagnostic.severity.ERROR }) == 0)

-- The handle that the first tiling consumes.
go_to([[tile_using_for\(all\)\? \zs%]])
local tiling, column = unpack(vim.api.nvim_win_get_cursor(0))
local handle = vim.api.nvim_get_current_line():match("%%[%w_]+", column + 1)

wait_for("a semantic token that marks the consumed operand", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos(script, tiling - 1, column) or {})[1]
  return token and token.modifiers.modification
end)

vim.lsp.buf.hover()
wait_for("the hover window", function()
  return vim.b[script].lsp_floating_preview ~= nil
end)
local hover = vim.b[script].lsp_floating_preview
assert(buffer_text(vim.api.nvim_win_get_buf(hover)):find("linalg.generic", 1, true))
vim.api.nvim_win_close(hover, true)

vim.lsp.buf.definition()
wait_for("the jump to the definition", function()
  return vim.fn.line(".") < tiling
end)
assert(vim.api.nvim_get_current_line():find(handle, 1, true))

vim.lsp.buf.rename("renamed")
wait_for("the rename", function()
  return vim.fn.getline(tiling):find("%renamed", 1, true) ~= nil
end)

-- A use after the tiling is an error, and completion does not offer it.
local last = tiling
vim.api.nvim_buf_set_lines(script, last, last, false, { "    transform.print %renamed : !transform.any_op" })
wait_for("use-after-consume", function()
  local found = vim.diagnostic.get(script, { lnum = last })[1]
  return found and found.code == "use-after-consume"
end)

local function complete(line)
  vim.api.nvim_buf_set_lines(script, last, last + 1, false, { line })
  local response = client:request_sync("textDocument/completion", {
    textDocument = { uri = vim.uri_from_bufnr(script) },
    position = { line = last, character = #line },
  }, limit, script)
  local items = {}
  for _, item in ipairs(response.result.items) do
    items[item.label] = item
  end
  return items
end
local handles = complete("    transform.print %")
assert(next(handles) and not handles["%renamed"])

-- Neovim's own parser takes every snippet.
local grammar = require("vim.lsp._snippet_grammar")
local snippets = 0
for _, item in pairs(complete("    transform.")) do
  if item.insertTextFormat == vim.lsp.protocol.InsertTextFormat.Snippet then
    grammar.parse(item.textEdit.newText)
    snippets = snippets + 1
  end
end
assert(snippets > 100)
vim.api.nvim_buf_set_lines(script, last, last + 1, false, {})

vim.api.nvim_win_set_cursor(0, { tiling, column })
vim.cmd.TransformPayload()
wait_for("the payload after the tiling", function()
  return vim.api.nvim_get_current_buf() ~= script and buffer_text(0):find("scf.for", 1, true) ~= nil
end)

print("all steps passed")

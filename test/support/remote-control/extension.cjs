const { randomUUID } = require('node:crypto');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

/** Runs the functions that a test posts. The test finds the address in this window's status bar. */
exports.activate = function activate() {
  const item = vscode.window.createStatusBarItem();
  const secretPath = `/${randomUUID()}`;
  const server = http.createServer(async (request, response) => {
    if (request.url !== secretPath) return response.writeHead(404).end();
    item.hide();
    try {
      const { source, argument } = await json(request);
      // tsx wraps named functions in calls to `__name`.
      const script = new Function('__name', `return (${source});`)((named) => named);
      response.end(JSON.stringify({ value: await script(vscode, argument) }));
    } catch (error) {
      response.end(JSON.stringify({ error: error?.stack ?? String(error) }));
    }
  });
  server.listen(0, '127.0.0.1', () => {
    item.text = `remote-control http://127.0.0.1:${server.address().port}${secretPath}`;
    item.show();
  });
};

#!/usr/bin/env node
// Stands in for desktop VS Code under @vscode/test-electron: takes the same flags, runs the suite in
// code-server's extension host, and exits with its result.
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { launchBrowser } from '../../../scripts/lib/browser.mjs';
import { startCodeServer } from '../../../scripts/lib/code-server.mjs';

const TIME_LIMIT_MS = 15 * 60_000;

const { values: flags, positionals } = parseArgs({
  strict: false,
  options: { extensionDevelopmentPath: { type: 'string', multiple: true } },
});
const [server, browser] = await Promise.all([
  startCodeServer({
    version: process.env.TILLER_CODE_SERVER,
    userData: flags['user-data-dir'],
    extensions: flags['extensions-dir'],
    args: ['--disable-workspace-trust'],
  }),
  launchBrowser(),
]);

const remote = (file) => `vscode-remote://${new URL(server.url).host}${pathToFileURL(file).pathname}`;
const payload = [
  ...flags.extensionDevelopmentPath.map((folder) => ['extensionDevelopmentPath', remote(folder)]),
  ['extensionTestsPath', remote(flags.extensionTestsPath)],
];
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
const status = await new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error('The suite did not end in time.')), TIME_LIMIT_MS);
  page.on('crash', () => reject(new Error('The browser crashed.')));
  const query = new URLSearchParams({ folder: positionals[0], payload: JSON.stringify(payload) });
  page
    .exposeFunction('codeAutomationExit', resolve)
    .then(() => page.goto(`${server.url}/?${query}`, { timeout: 0 }))
    .catch(reject);
});
await Promise.all([browser.close(), server.stop()]);
process.exit(status);

import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { aptInstall, findProgram } from './install.mjs';

const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** Starts the Chromium or Chrome that `TILLER_CHROMIUM` names or that is installed, else installs Debian's. */
export async function launchBrowser() {
  if (!findBrowser()) await aptInstall(['chromium']);
  return chromium.launch({
    executablePath: findBrowser(),
    headless: !process.env.TILLER_HEADED,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--disable-gpu',
      // No test may reach past this machine.
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
}

function findBrowser() {
  return (
    process.env.TILLER_CHROMIUM ??
    findProgram('chromium', 'chromium-browser', 'google-chrome') ??
    (existsSync(MAC_CHROME) ? MAC_CHROME : undefined)
  );
}

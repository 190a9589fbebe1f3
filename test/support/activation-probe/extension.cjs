// Starts before Tiller would, activates it, and records what that does.
const { AsyncLocalStorage, createHook } = require('node:async_hooks');
const childProcess = require('node:child_process');
const { Session } = require('node:inspector');
const { syncBuiltinESMExports } = require('node:module');
const { setTimeout: sleep } = require('node:timers/promises');
const vscode = require('vscode');

const OUTWARD = /^(PROCESSWRAP|WORKER|TCPWRAP|UDPWRAP|GETADDRINFOREQWRAP|PIPECONNECTWRAP)$/;
// Long enough for what activation starts without waiting for it.
const AFTERMATH_MS = 1500;

const watched = new AsyncLocalStorage();

/** Times some work, and lists the processes and connections that it starts. */
async function observe(work) {
  const started = [];
  const hook = createHook({
    init: (_, type) => OUTWARD.test(type) && watched.getStore()?.push(type),
  }).enable();
  const originals = { ...childProcess };
  for (const name of ['spawnSync', 'execSync', 'execFileSync'])
    childProcess[name] = (...args) => (watched.getStore()?.push(name), originals[name](...args));
  syncBuiltinESMExports();

  const begun = performance.now();
  await watched.run(started, work);
  const ms = performance.now() - begun;
  await sleep(AFTERMATH_MS);
  hook.disable();
  Object.assign(childProcess, originals);
  syncBuiltinESMExports();
  return { ms, started };
}

function loadedScripts(folder) {
  const scripts = {};
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url, length } }) => {
    const [, file] = decodeURI(url).split(`${folder}/dist/`);
    if (file) scripts[file] = length;
  });
  session.post('Debugger.enable');
  session.disconnect();
  return scripts;
}

exports.activate = async function activate() {
  const tiller = vscode.extensions.getExtension('tiller.tiller');
  const wasActive = tiller.isActive;
  const observed = await observe(() => tiller.activate());
  return { observe, activation: { ...observed, wasActive, scripts: loadedScripts(tiller.extensionPath) } };
};

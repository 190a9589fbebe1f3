// VS Code calls `run` inside its extension host.
const { appendFileSync } = require('node:fs');
const { format } = require('node:util');
const { Mocha, reporters } = require('mocha');
const CountingReporter = require('./counting-reporter.cjs');

exports.run = async function run() {
  // The extension host's console goes to the window, not to the terminal that started the tests.
  const print = (...parts) => appendFileSync(process.env.TILLER_TEST_OUTPUT, `${format(...parts)}\n`);
  reporters.Base.consoleLog = console.log = print;
  try {
    const mocha = new Mocha({
      reporter: CountingReporter,
      timeout: 120_000,
      grep: process.env.TILLER_TEST_GREP,
    });
    mocha.addFile(process.env.TILLER_TEST_BUNDLE);
    const failures = await new Promise((resolve) => mocha.run(resolve));
    if (failures > 0) throw new Error(`${failures} failed.`);
  } catch (error) {
    print(error);
    throw error;
  }
};

const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, with the totals also written to a file for `npm test` to add up. */
module.exports = class CountingReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once('end', () => writeFileSync(process.env.TILLER_TEST_COUNTS, JSON.stringify(runner.stats)));
  }
};

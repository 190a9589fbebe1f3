type Cleanup = () => unknown;

const ofThisTest: Cleanup[] = [];
const ofThisRun: Cleanup[] = [];
let inTest = false;

/** Runs after the current test or, if called from a `before` hook, after the last one. */
export function whenDone(cleanup: Cleanup): void {
  (inTest ? ofThisTest : ofThisRun).push(cleanup);
}

async function drain(cleanups: Cleanup[]): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

// Benchmarks use the same helpers without mocha, and clean up by themselves.
if (typeof beforeEach === 'function') {
  beforeEach(() => void (inTest = true));
  afterEach(async () => {
    inTest = false;
    await drain(ofThisTest);
  });
  after(() => drain(ofThisRun));
}

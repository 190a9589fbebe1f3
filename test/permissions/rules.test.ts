import assert from 'node:assert/strict';
import { projectWith } from '../support/project.js';

describe('a deny rule', () => {
  for (const rule of [{ tool: 'Read_File' }, { tool: ' read_file ' }, { path: ' A.TXT ' }]) {
    it(`holds however it is typed: ${JSON.stringify(rule)}`, async () => {
      const project = await projectWith({ 'a.txt': 'one' }, { settings: { rules: { deny: [rule] } } });
      assert.match((await project.run('read_file', { path: 'a.txt' })).text, /^Denied/);
    });
  }
});

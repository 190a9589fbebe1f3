import type { ToolFamily } from '../define.js';
import { dbExecute } from './db-execute.js';
import { dbQuery } from './db-query.js';
import { dbSchema } from './db-schema.js';

const databaseFile = { loads: ['db_schema', 'db_query'] };

export const databaseFamily: ToolFamily = {
  name: 'database',
  tools: [dbSchema, dbQuery, dbExecute],
  fileTypes: {
    '.db': databaseFile,
    '.sqlite': databaseFile,
    '.sqlite3': databaseFile,
    '.duckdb': databaseFile,
  },
};

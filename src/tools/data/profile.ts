import { defineTool } from '../define.js';
import { readsTable, showProfile, tableParameters } from '../tables.js';

export const dataProfile = defineTool({
  name: 'data_profile',
  description:
    'Whether each column of a table is a dimension, a metric or time, with quality warnings: gaps, duplicates, outliers.',
  parameters: tableParameters({}),
  permissions: ['read'],
  touches: readsTable,
  execute: (args, context) => showProfile(context, args),
});

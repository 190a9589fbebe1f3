import type { ToolFamily } from '../define.js';
import { dataAggregate } from './aggregate.js';
import { dataBin } from './bin.js';
import { dataConcat } from './concat.js';
import { dataContribution } from './contribution.js';
import { dataExport } from './export.js';
import { dataFilter } from './filter.js';
import { dataJoin } from './join.js';
import { dataProfile } from './profile.js';
import { dataRatio } from './ratio.js';
import { dataRead } from './read.js';
import { dataSql } from './sql.js';
import { dataStats } from './stats.js';
import { dataTop } from './top.js';
import { dataTransform } from './transform.js';

const loads = ['data_read', 'data_aggregate', 'data_sql'];

export const dataFamily: ToolFamily = {
  name: 'data',
  tools: [
    dataRead,
    dataFilter,
    dataAggregate,
    dataStats,
    dataProfile,
    dataTransform,
    dataTop,
    dataContribution,
    dataBin,
    dataRatio,
    dataConcat,
    dataJoin,
    dataSql,
    dataExport,
  ],
  // Text formats have no reader here: `read_file` shows their lines, which an edit needs.
  fileTypes: {
    '.csv': { loads },
    '.tsv': { loads },
    '.jsonl': { loads },
    '.ndjson': { loads },
    '.parquet': { reader: 'data_read', loads },
  },
};

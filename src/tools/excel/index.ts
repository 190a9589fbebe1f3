import type { ToolFamily } from '../define.js';
import { excelInfo } from './info.js';
import { excelLoad } from './load.js';
import { excelProfile } from './profile.js';
import { excelRead } from './read.js';
import { excelToCsv } from './to-csv.js';
import { excelWrite } from './write.js';

const workbook = { reader: 'excel_read', loads: ['excel_read', 'excel_write', 'data_sql'] };
// The reader says what these are, and to save them as .xlsx.
const unsupported = { reader: 'excel_read', loads: ['excel_read'] };

export const excelFamily: ToolFamily = {
  name: 'excel',
  tools: [excelRead, excelInfo, excelProfile, excelWrite, excelToCsv, excelLoad],
  fileTypes: {
    '.xlsx': workbook,
    '.xlsm': workbook,
    '.xls': unsupported,
    '.xlsb': unsupported,
    '.ods': unsupported,
  },
};
